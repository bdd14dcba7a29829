/** A host's devices and tables. */
import { named, ofCluster, ofHost, single, whole } from './kind';

export interface InterfaceAddress {
  ip: string;
  subnet: string;
}

export interface LinkFact {
  name: string;
  up?: boolean;
  mtu?: number;
  mac?: string;
  /** Without link-local ones. Absent when the output shows no addresses, as that of `ip link`. */
  addresses?: InterfaceAddress[];
  vxlan?: { vni?: number; local?: string; device?: string; port?: number };
  /** The bridge or bond that it is a port of. */
  master?: string;
  /** Its state in nmcli: "unmanaged", "external" (only watched), "connected", "connecting" and so on. */
  networkManager?: string;
}

/** A pod's own interface, as seen from inside it. */
export interface PodLinkFact {
  mtu: number;
}

export interface RouteFact {
  /** A range; the default route is 0.0.0.0/0 or ::/0. */
  to: string;
  via?: string;
  device?: string;
  source?: string;
  /** "blackhole", "unreachable" and so on; absent for an ordinary route. */
  type?: string;
  /** Absent for the main table. */
  table?: string;
  mtu?: number;
}

export interface RoutingRuleFact {
  priority: number;
  from?: string;
  table?: string;
}

export interface NeighbourFact {
  ip: string;
  device: string;
  /** Null when resolving it failed. */
  mac: string | null;
}

/** A tunnel's forwarding entry: frames for `mac` go to the host at `to`. */
export interface FdbFact {
  mac: string;
  device: string;
  to: string;
}

export type PeerTable = 'route' | 'neighbour' | 'fdb';

/** More entries of one sort than this are kept as a digest. */
export const MOST_UNFOLDED = 100;
/** In a digest: the MAC of a neighbour that failed to resolve, and a next hop that is the host's own address. */
export const NO_MAC = '00:00:00:00:00:00';
export const OWN_ADDRESS = '0.0.0.0';
/** The devices whose neighbour and forwarding entries are compared. */
export const VTEP_DEVICE = /^(?:flannel\.\d+|vxlan\.calico)$/;

/** Stands for all of a table's entries of one sort. A few of them are also facts of their own, as examples. */
export interface TableDigestFact {
  table: PeerTable;
  device: string;
  family: 4 | 6;
  /** Of routes: the length of their ranges. They all have a next hop, and are in the main table. */
  bits?: number;
  count: number;
  /** A `Sketch`, as text. Null when the entries were only counted. */
  sketch: string | null;
}

/** /run/flannel/subnet.env. */
export interface SubnetEnvFact {
  networks: string[];
  subnets: string[];
  mtu?: number;
}

export const HOST_NETWORK_KINDS = {
  podLink: ofCluster<PodLinkFact>({ subject: single, setting: null, names: [], live: 'merges' }),
  // No setting: each pod has an interface, and may have a route and a neighbour entry.
  link: ofHost<LinkFact>({ subject: named, setting: null, names: ['name'], agent: 'lists' }),
  route: ofHost<RouteFact>({
    subject: (fact) => `${fact.table} ${fact.to} ${fact.device}`,
    setting: null,
    names: [],
    agent: 'lists',
  }),
  routingRule: ofHost<RoutingRuleFact>({
    subject: (fact) => `${fact.priority} ${fact.from}`,
    setting: whole,
    names: [],
    agent: 'lists',
  }),
  neighbour: ofHost<NeighbourFact>({
    subject: (fact) => `${fact.device} ${fact.ip}`,
    setting: null,
    names: [],
    agent: 'lists',
  }),
  fdb: ofHost<FdbFact>({
    subject: (fact) => `${fact.device} ${fact.mac}`,
    setting: whole,
    names: [],
    agent: 'lists',
  }),
  tableDigest: ofHost<TableDigestFact>({
    subject: (fact) => `${fact.table} ${fact.device} ${fact.family} ${fact.bits}`,
    setting: null,
    names: [],
    agent: 'lists',
  }),
  subnetEnv: ofHost<SubnetEnvFact>({ subject: single, setting: whole, names: [], agent: 'never' }),
};
