import type { Origin } from '@/lib/evidence/evidence';

export interface EtcdMemberView {
  /** Null when only the Kubernetes API told of this member. */
  id: string | null;
  /** Empty for a member that never started. */
  name: string;
  /** The machine that it runs on: the name of one of the report's nodes. */
  machine: string;
  leader: boolean;
  learner: boolean;
  state: 'healthy' | 'down' | 'unstarted' | 'unknown';
  /** Why the state is what it is, as a sentence. */
  reason: string;
  peerUrls: string[];
  clientUrls: string[];
  /** The configured endpoint that is this member's, whether or not it answered. */
  endpoint?: string;
  version?: string;
  dbSize?: number;
  dbSizeInUse?: number;
  quota?: number;
  alarms: string[];
  origin: Origin;
}

export interface Quorum {
  voters: number;
  needed: number;
  healthy: number;
  /** Null when the evidence cannot tell. */
  held: boolean | null;
  /** How many more voters can fail now. Null when some member's state is unknown. */
  survives: number | null;
}

/** A configured endpoint that answered for another cluster than the one shown. */
export interface EtcdOutsider {
  endpoint: string;
  clusterId: string;
  machine: string;
  origin: Origin;
}

export interface EtcdView {
  /** `none`: k3s on SQLite or an SQL server. `managed`: the provider's. Neither has members. */
  layout: 'stacked' | 'external' | 'none' | 'managed' | 'unknown';
  /** Whether the members come from etcd itself, or only from what the Kubernetes API reveals. */
  seenThrough: 'etcd' | 'api' | null;
  clusterId: string | null;
  members: EtcdMemberView[];
  outsiders?: EtcdOutsider[];
  /** Null when the members that are known need not be all of them. */
  quorum: Quorum | null;
  /** Settings that would let Plumbline read etcd, or its remaining members. Shown to copy, never dialled. */
  suggested: { endpoints: string[]; caFile?: string; certFile?: string; keyFile?: string } | null;
}
