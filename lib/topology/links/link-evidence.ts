import type { Pings } from '@/lib/evidence/facts';

/**
 * What one host's probes of one peer show, once the peer's own and those of all other hosts are taken into account.
 * A ping goes there and back, so it says nothing of which way a packet was lost.
 */
export type ProbeOutcome =
  // Small and full-size packets were answered, and both hosts are known to forward.
  | 'passed'
  // Answered, which proves only a part.
  | 'full-size-untried'
  | 'forwarding-unproved'
  | 'underlay-only'
  // Failed.
  | 'underlay-down'
  | 'overlay-down'
  | 'full-size-lost'
  | 'lossy'
  // Nothing follows.
  | 'icmp-filtered'
  | 'peer-down'
  | 'contradicted'
  | 'not-run';

export type PingFigures = Pick<Pings, 'result' | 'loss' | 'rttMs' | 'bytes'>;

export interface Measurement {
  from: string;
  to: string;
  outcome: ProbeOutcome;
  underlay?: PingFigures;
  overlay?: PingFigures;
  fullSize?: PingFigures;
}

export const ENTRY_KINDS = ['route', 'neighbour', 'fdb', 'port', 'mtu'] as const;

export type EntryKind = (typeof ENTRY_KINDS)[number];

/** Something that a host should hold for a peer, and does not. */
export interface Difference {
  host: string;
  /** Null when it concerns all of them, as a port or an MTU does. */
  peer: string | null;
  kind: EntryKind;
  expected: string;
  /** Null when the entry is missing. */
  actual: string | null;
}

/** A folded table that is too far from what it should hold for its entries to be named. */
export interface CountedTable {
  host: string;
  kind: EntryKind;
  entries: number;
  expected: number;
}

/** What links are derived from, besides their ends and the findings. It never grows with the number of pairs. */
export interface LinkEvidence {
  measurements: Measurement[];
  /** Hosts whose probes are too old to count. */
  stale: string[];
  /** The hosts whose entries of each kind were compared with what they should hold. */
  compared: Record<EntryKind, string[]>;
  differences: Difference[];
  /** Absent when there is none. */
  counted?: CountedTable[];
}
