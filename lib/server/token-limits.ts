import type { UploadToken } from './api-types';
import type { Refused } from './errors';
import { sizeOf, type AddedStore, type Piece } from '@/lib/store/added-store';
import { formatBytes, formatNumber } from '@/lib/util/words';

const UPLOAD_LIMITS = { kind: 'host-report', hosts: 1000, bytes: 128 * 2 ** 20 };
/** Twice the largest cluster, since replaced Nodes leave their reports behind for a while. */
const AGENT_LIMITS = { kind: 'agent-report', hosts: 10_000, bytes: 2 ** 30 };

/** Undefined when an upload token may store these pieces. One that replaces its own costs nothing more. */
export async function whyBeyondToken(
  pieces: Piece[],
  token: UploadToken,
  store: AddedStore,
): Promise<Refused | undefined> {
  const most = token.agent ? AGENT_LIMITS : UPLOAD_LIMITS;
  const [piece, second] = pieces;
  if (piece?.kind !== most.kind || second) {
    return { refused: 'forbidden', message: 'An upload token can send one host report, and nothing else.' };
  }
  const sent = await store.sentWith(token.id, piece.key);
  if (sent.pieces < most.hosts && sent.bytes + sizeOf(piece) <= most.bytes) return undefined;
  const limits = `${formatNumber(most.hosts)} hosts or ${formatBytes(most.bytes)}`;
  return { refused: 'too-large', message: `This token has reached its limit of ${limits}. Make another.` };
}
