import { randomInt } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { ServedCluster } from '@/lib/config/settings';
import { addressOf } from '@/lib/server/cluster-address';
import { causeOf } from '@/lib/server/errors';
import { readJoinSetup } from '@/lib/sources/kubernetes/join';
import { createToken, deleteToken } from '@/lib/sources/kubernetes/join-token';
import type { ClusterTarget } from '@/lib/sources/target';
import type { StoredToken } from '@/lib/store/join-store';
import { clusterGone } from './join-cluster';
import { hasExpired, isOpen, isOutstanding, tokensOf } from './record';
import type { TrackedJoin } from './tracked-join';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';
const SIGNING_SECONDS = 15;
const SIGNING_POLL_MS = 250;

const randomText = (length: number) =>
  Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');

export interface NewToken {
  /** With its secret, and so never stored or logged. */
  value: string;
  ref: StoredToken;
}

export function newToken(ttlSeconds: number, managed: boolean): NewToken {
  const id = randomText(6);
  const issuedAt = new Date().toISOString();
  const expiresAt = new Date(Date.now() + ttlSeconds * 1000).toISOString();
  return { value: `${id}.${randomText(16)}`, ref: { id, issuedAt, expiresAt, managed, state: 'unmade' } };
}

/** The cluster, with the credential that writes its tokens. */
async function writerOf(cluster: ServedCluster): Promise<ClusterTarget> {
  if (!cluster.tokenWriter) return cluster;
  const writer = { ...cluster, kubernetes: cluster.tokenWriter };
  const [own, writers] = await Promise.all([addressOf(cluster), addressOf(writer)]);
  // An address is a server and a CA. Either may differ, but not both.
  if (own && writers && !own.split(' ').some((part) => writers.split(' ').includes(part))) {
    throw new Error(
      `The joinKubeconfig of ${cluster.name} is for another cluster: its server and CA differ.`,
    );
  }
  return writer;
}

async function untilSigned(cluster: ClusterTarget, token: StoredToken): Promise<void> {
  const deadline = Date.now() + SIGNING_SECONDS * 1000;
  for (;;) {
    const { clusterInfo, unread } = await readJoinSetup(cluster);
    if (clusterInfo?.signedTokens.includes(token.id)) return;
    if (hasExpired(token)) throw new Error('The token expired before it was signed. Give it a longer life.');
    if (Date.now() > deadline) {
      const cause = clusterInfo
        ? 'Check that kube-controller-manager runs, with bootstrapsigner among its --controllers.'
        : unread.join(' ');
      throw new Error(`The token was not signed within ${SIGNING_SECONDS} seconds. ${cause}`);
    }
    await delay(SIGNING_POLL_MS);
  }
}

/** Resolves once the token can be used. Until its caller adopts it, it is a stray one, which gets deleted. */
export async function mint(
  join: TrackedJoin,
  cluster: ServedCluster,
  { value, ref }: NewToken,
): Promise<void> {
  const { newcomer, strayTokens } = join.record;
  const writer = await writerOf(cluster);
  // The id is stored first, so that no crash leaves a Secret that nobody knows of.
  await join.update({ strayTokens: [...strayTokens, ref] });
  const description = `Made by Plumbline for the join of ${newcomer.name}`;
  await createToken(writer, { value, expiresAt: ref.expiresAt, description });
  await untilSigned(cluster, ref);
  ref.state = 'signed';
}

async function deleteSecret(join: TrackedJoin, id: string): Promise<void> {
  if (!join.context.mintsTokens) throw new Error('Plumbline now runs without --allow-join-tokens.');
  const monitor = await join.monitor();
  if (!monitor) throw new Error(clusterGone(join.record).message);
  await deleteToken(await writerOf(monitor.target), id);
}

/** A failure is noted on the token. Once it has expired it opens nothing, so the attempts end. */
export async function revoke(join: TrackedJoin, token: StoredToken): Promise<void> {
  if (!token.managed || token.deleted) return;
  token.deleteError = await deleteSecret(join, token.id).then(
    () => undefined,
    (error) => (hasExpired(token) ? undefined : causeOf(error)),
  );
  if (token.deleteError !== undefined) return;
  token.state = 'gone';
  token.deleted = true;
}

/** Deletes Plumbline's own tokens that no join needs, and forgets stray ones that are gone. */
export async function revokeUnneeded(join: TrackedJoin): Promise<void> {
  const { record } = join;
  for (const token of isOpen(record) ? record.strayTokens : tokensOf(record)) await revoke(join, token);
  await join.update({ strayTokens: record.strayTokens.filter(isOutstanding) });
}

export function noteSignatures(tokens: StoredToken[], signed: string[]): void {
  for (const token of tokens.filter(({ deleted }) => !deleted)) {
    if (signed.includes(token.id)) token.state = 'signed';
    else if (token.state === 'signed') token.state = 'gone';
  }
}
