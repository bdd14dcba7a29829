import { causeOf } from './errors';
import { log } from './log';
import type { Settings } from '@/lib/config/settings';
import type { Store } from '@/lib/store/store';

const HOUR_MS = 3_600_000;

/** A failure is only logged: nothing is lost by it, and the next run tries again. */
export async function prune(store: Store, retention: Settings['retention']): Promise<void> {
  try {
    await store.shares.removeExpired();
    await store.history.prune(retention);
  } catch (error) {
    log.error(`Old snapshots could not be deleted: ${causeOf(error)}`);
  }
}

/** Snapshots grow old, and links expire, even while no cluster changes. */
export function keepPruned(store: Store, retention: Settings['retention']): void {
  void prune(store, retention);
  setInterval(() => void prune(store, retention), HOUR_MS).unref();
}
