import type { UploadToken } from './api-types';
import type { Refused } from './errors';
import { sizeOf, type AddedStore, type Piece } from '@/lib/store/added-store';
import { sum } from '@/lib/util/collections';
import { formatBytes, formatNumber } from '@/lib/util/words';

const MOST_HOSTS = 1000;
const MOST_STORED_BYTES = 128 * 2 ** 20;

/** Undefined when an upload token may store these pieces. One that replaces its own costs nothing more. */
export async function whyBeyondToken(
  pieces: Piece[],
  token: UploadToken,
  store: AddedStore,
): Promise<Refused | undefined> {
  const [piece, second] = pieces;
  if (piece?.kind !== 'host-report' || second) {
    return { refused: 'forbidden', message: 'An upload token can send one host report, and nothing else.' };
  }
  const sizes = (await store.sentWith(token.id)).set(piece.key, sizeOf(piece));
  if (sizes.size <= MOST_HOSTS && sum([...sizes.values()]) <= MOST_STORED_BYTES) return undefined;
  const limits = `${formatNumber(MOST_HOSTS)} hosts or ${formatBytes(MOST_STORED_BYTES)}`;
  return { refused: 'too-large', message: `This token has reached its limit of ${limits}. Make another.` };
}
