import { randomBytes } from 'node:crypto';
import { statfsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Twice the index of SQLite's journal, which it must create even to read. */
const SLICE_BYTES = 64 * 1024;
const RESERVE_BYTES = 8 * SLICE_BYTES;

/** Holds some of the disk while there is room, and gives up a slice of that at each start without. */
export function makeRoomToOpen(database: string): void {
  const file = `${database}-reserve`;
  const held = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const { bavail, bsize } = statfsSync(path.dirname(database));
  const free = bavail * bsize;
  if (free < SLICE_BYTES && held > 0) truncateSync(file, Math.max(held - SLICE_BYTES, 0));
  // Random, since a file system may store zeros in no room at all.
  if (free > 4 * RESERVE_BYTES && held < RESERVE_BYTES)
    writeFileSync(file, randomBytes(RESERVE_BYTES), { mode: 0o600 });
}
