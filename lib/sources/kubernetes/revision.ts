import { DEADLINES, type Deadlines } from './client';
import { withApi } from './connect';
import { versionsIn } from './list';
import type { ClusterTarget } from '@/lib/sources/target';

/** It is asked beside the cluster's read, and must not outlast it. */
const BRIEF: Deadlines = { ...DEADLINES, contactMs: 4000, requestMs: 4000 };

/** The revision that the API server's storage has now. Never throws. */
export async function storageRevision(target: ClusterTarget): Promise<bigint | undefined> {
  const listed = await withApi(target, BRIEF, ({ client }) =>
    versionsIn(client, '/api/v1/namespaces', 'metadata.name=kube-system'),
  ).catch(() => undefined);
  const version = typeof listed === 'object' ? listed.ofList : undefined;
  return version && /^[1-9]\d*$/.test(version) ? BigInt(version) : undefined;
}
