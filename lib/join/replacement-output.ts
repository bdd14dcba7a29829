import type { Evidence } from '@/lib/evidence/evidence';

const LOCATOR = 'etcd backup';

/** The last words of etcdctl, and of k3s and RKE2. */
const SAVED = [/^[ \t]*Snapshot saved at ([\w./-]{1,300})[ \t\r]*$/m, /\bSnapshot ([\w.-]{1,300}) saved\./];

/** Reads a backup's output, which no format of lib/parse does: it says nothing of the cluster. */
export function recogniseReplacementOutput(text: string, source: string): Evidence {
  const path = SAVED.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  if (!path) return { sources: [], observations: [] };
  const origin = { source, locator: LOCATOR, time: null };
  return {
    sources: [],
    observations: [{ kind: 'file', origin, whole: false, facts: [{ path, exists: true }] }],
  };
}

export const savedBackupIn = ({ observations }: Evidence): string | undefined =>
  observations
    .flatMap((seen) => (seen.kind === 'file' && seen.origin.locator === LOCATOR ? seen.facts : []))
    .at(-1)?.path;
