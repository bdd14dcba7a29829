import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { Install } from '@/lib/topology/install';
import type { Machine, Machines } from '@/lib/topology/machines';
import type { RangeSetting, RangeSettings } from '@/lib/topology/range-settings';

/** How packets cross between nodes. */
export interface DataPath {
  /** "vxlan", "ipip", "geneve", "wireguard", "host-gw", "direct", or a flannel backend's name. */
  backend: string;
  /** "UDP 8472", "IP protocol 4"; null when packets are not wrapped. */
  transport: string | null;
  vni: number | null;
  /** Bytes that wrapping adds to each packet. */
  overhead: number | null;
  /** Of pods, where a setting fixes it. */
  mtu: number | null;
}

/** One machine's end of its links. */
export interface Attachment {
  /** Where peers send its pods' traffic; null when that is not known. */
  endpoint: string | null;
  backend: string | null;
  vni: number | null;
  port: number | null;
  vtepMac: string | null;
}

/** A range that one machine's pods take their addresses from. */
export interface Block {
  cidr: string;
  /** Absent for a lease or block whose holder is no known machine. */
  machine?: Machine;
  /** The holder's name, or its address. */
  holder: string;
  kind: 'podCIDR' | 'lease' | 'IPAM block' | 'CiliumNode' | 'host';
  origin: Origin;
}

/** A range that blocks are cut from. */
export interface Pool extends RangeSetting {
  blockSize: number | null;
}

export interface PodNetwork {
  cni: string;
  /** What hands out pod addresses. Under `cloud` they are the hosts' own network's, by intent. */
  ipam: 'podCIDR' | 'flannel-etcd' | 'calico' | 'cilium' | 'cloud' | 'own' | 'unknown';
  pools: Pool[];
  blocks: Block[];
  dataPath: DataPath | null;
  /** By machine name. A machine that is missing takes no part. */
  attachments: Map<string, Attachment & { origin: Origin }>;
  /** The DaemonSets that run this CNI's agent. */
  agents: Known<'daemonSet'>[];
}

export interface NetworkInput {
  facts: FactIndex;
  machines: Machines;
  install: Install;
  ranges: RangeSettings;
}

type Detected = Pick<PodNetwork, 'cni' | 'agents'>;

export type CniFacts = Omit<PodNetwork, keyof Detected>;

/** Each CNI says what is authoritative for a node's pod range and tunnel endpoint. */
export type CniReader = (input: NetworkInput, detected: Detected) => CniFacts;

export const UNKNOWN_END: Attachment = {
  endpoint: null,
  backend: null,
  vni: null,
  port: null,
  vtepMac: null,
};
