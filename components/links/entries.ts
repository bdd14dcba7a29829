import type { Difference, EntryKind, LinkEvidence } from '@/lib/topology/links/link-evidence';

export const ENTRY_TITLES: Record<EntryKind, string> = {
  route: 'Route',
  neighbour: 'Neighbour',
  fdb: 'FDB entry',
  port: 'Port',
  mtu: 'MTU',
};

export interface Held {
  state: 'matches' | 'differs' | 'not seen';
  differences: Difference[];
}

/** How what `host` holds for `peer` compares with what it should. */
export function heldFor(links: LinkEvidence, kind: EntryKind, host: string, peer: string): Held {
  const differences = links.differences.filter(
    (one) => one.host === host && one.kind === kind && (one.peer ?? peer) === peer,
  );
  if (differences.length > 0) return { state: 'differs', differences };
  return { state: links.compared[kind].includes(host) ? 'matches' : 'not seen', differences };
}
