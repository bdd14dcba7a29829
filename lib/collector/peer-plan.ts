/** A Node to probe. Its name is a DNS name and its addresses are canonical, so each is one safe word. */
export interface ProbeTarget {
  name: string;
  underlay: string;
  overlay: string | null;
}

/** Which Nodes each Node probes. */
export interface PeerPlan {
  plannedAt: string;
  /** Undefined for a name that is no Node's. */
  peersOf(node: string): ProbeTarget[] | undefined;
}
