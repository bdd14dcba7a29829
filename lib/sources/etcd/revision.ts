/** An API server's resource versions are its etcd's revisions, which tells whose etcd this is without reading a key. */
import { SourceError } from '@/lib/sources/failure';
import type { Answering } from './endpoint';

/** The resource version of a list that the API server makes now. Undefined when it makes none. */
export type AskApi = () => Promise<bigint | undefined>;

export interface Comparison {
  agrees: boolean;
  etcd: bigint;
  api: bigint;
}

/** Undefined unless the member has caught up with its leader. */
async function newestRevision({ client, status }: Answering): Promise<bigint | undefined> {
  if (!status.leaderId || status.learner) return undefined;
  try {
    // A member checks permission only once it has caught up.
    await client.catchUp().catch((error: unknown) => {
      if (!(error instanceof SourceError && error.failure.code === 'forbidden')) throw error;
    });
    const { revision } = await client.status();
    return revision ? BigInt(revision) : undefined;
  } catch {
    return undefined;
  }
}

/** `api` was read after the member's status, so its own etcd had no more then and has no less now. */
export async function compareRevisions(member: Answering, api: bigint): Promise<Comparison | undefined> {
  const { revision } = member.status;
  if (!revision) return undefined;
  if (BigInt(revision) > api) return { agrees: false, etcd: BigInt(revision), api };
  const etcd = await newestRevision(member);
  return etcd === undefined ? undefined : { agrees: etcd >= api, etcd, api };
}
