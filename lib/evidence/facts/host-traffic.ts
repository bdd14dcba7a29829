/** What a host lets through, and what was seen to get through. */
import { named, ofCluster, ofHost, single, whole } from './kind';

/** One attempt to reach an address from the host: ping, nc, telnet or curl. */
export interface ProbeFact {
  protocol: 'icmp' | 'tcp';
  /** An address or a name. */
  target: string;
  port?: number;
  /** Of the whole IP packet, when the size was chosen. */
  bytes?: number;
  dontFragment?: boolean;
  result: 'answered' | 'timeout' | 'refused' | 'unreachable' | 'too-large';
  /** With `too-large`: the MTU that the error names. */
  mtu?: number;
}

/** One test that a rule makes of a packet. It holds when any of the values fits. */
export interface PacketTest {
  /** `port` is the destination's. `rate` and `size` have no values. `opaque` is a test that was not understood. */
  type:
    | 'protocol'
    | 'icmpType'
    | 'rate'
    | 'size'
    | 'port'
    | 'source'
    | 'destination'
    | 'in'
    | 'out'
    | 'state'
    | 'mark'
    | 'opaque';
  /** Protocols by name ("ipip" for 4), ports as "80" or "80-90", addresses as ranges, "cali*" for a prefix. */
  values: string[];
  negated?: boolean;
}

export interface FirewallRule {
  /** `opaque` may do anything. Rules that only log, count or mark are left out. */
  type: 'accept' | 'drop' | 'return' | 'jump' | 'goto' | 'opaque';
  chain?: string;
  tests: PacketTest[];
  packets?: number;
  text: string;
  line: number;
}

export type FirewallHook = 'input' | 'forward' | 'output';

export type IptablesBackend = 'nft' | 'legacy';

/** A chain that filters. `ufw status` is read as the two chains that it stands for. */
export interface FirewallChainFact {
  program: 'iptables' | 'nft' | 'ufw';
  /** Of iptables, when the listing says. */
  backend?: IptablesBackend;
  /** Absent when it serves both. */
  family?: 4 | 6;
  table: string;
  name: string;
  hook?: FirewallHook;
  /** What becomes of a packet that no rule decides. */
  policy?: FirewallRule;
  rules: FirewallRule[];
  /** No rule was left out. */
  complete: boolean;
  /** The listing hides something that was taken to be as usual: interfaces, or a default. */
  assumed: boolean;
}

/** Each of firewall-cmd's listings gives some of these. */
export interface FirewalldZoneFact {
  name: string;
  /** It was read from the saved settings, which may not be in force. */
  permanent: boolean;
  /** What becomes of a packet that the zone does not list. */
  policy?: FirewallRule;
  interfaces?: string[];
  sources?: string[];
  masquerade?: boolean;
  services?: FirewallRule[];
  ports?: FirewallRule[];
  protocols?: FirewallRule[];
  richRules?: FirewallRule[];
}

/** A command changed the host's firewall, so what was listed before it is out of date. */
export interface FirewallChangeFact {
  program: string;
}

/** What one of iptables' two backends holds. */
export interface IptablesRulesFact {
  /** Absent for plain `iptables`, when the listing does not say which it is. */
  backend?: IptablesBackend;
  count: number;
  /** Some are those of kube-proxy or a CNI. Absent when the rules were only counted. */
  kubernetes?: boolean;
}

/** The backend that plain `iptables` uses: the host's, or with `podIptables` that of a pod. */
export interface IptablesFact {
  backend: IptablesBackend;
  /** It warned that the legacy backend has tables, which may be empty. */
  legacyTables?: boolean;
}

/** What a cloud's firewall lets in. Everything else is dropped. */
export interface SecurityGroupFact {
  name: string;
  program: string;
  rules: FirewallRule[];
  complete: boolean;
}

/** Whether a cloud drops packets that do not carry the instance's own address. */
export interface SourceCheckFact {
  /** The instance or interface that was asked about. */
  name: string;
  program: string;
  enabled: boolean;
  text: string;
}

/** The packets of one kind between two hosts in a capture. */
export interface Flow {
  /** "prohibited" is an ICMP error that a firewall sent. */
  protocol: 'udp' | 'tcp' | 'icmp' | 'ipip' | 'prohibited';
  from: string;
  to: string;
  port?: number;
  /** tcpdump decoded it as VXLAN or Geneve. */
  tunnel?: boolean;
  badChecksum?: boolean;
  text: string;
  line: number;
}

/** One run of tcpdump. */
export interface CaptureFact {
  device?: string;
  /** The words of its filter. Absent when the command is not shown. */
  filter?: string[];
  flows: Flow[];
  /** No packet was left out. */
  complete: boolean;
}

/** Whether a device leaves the checksums of what it sends to the hardware. */
export interface OffloadFact {
  device: string;
  enabled: boolean;
}

const probed = (fact: ProbeFact) => `${fact.protocol} ${fact.target} ${fact.port} ${fact.bytes}`;

export const HOST_TRAFFIC_KINDS = {
  /** A probe that ran in a pod or a container. */
  podProbe: ofCluster<ProbeFact>({ subject: probed, setting: null, names: ['target'], live: 'merges' }),
  securityGroup: ofCluster<SecurityGroupFact>({
    subject: named,
    setting: null,
    names: ['name'],
    live: 'merges',
  }),
  sourceCheck: ofCluster<SourceCheckFact>({
    subject: named,
    setting: whole,
    names: ['name'],
    live: 'merges',
  }),
  podIptables: ofCluster<IptablesFact>({
    subject: (fact) => fact.backend,
    setting: null,
    names: [],
    live: 'merges',
  }),
  probe: ofHost<ProbeFact>({ subject: probed, setting: null, names: ['target'], agent: 'merges' }),
  firewallChain: ofHost<FirewallChainFact>({
    subject: (fact) => [fact.program, fact.backend, fact.family, fact.table, fact.name, fact.complete].join(),
    setting: null,
    names: [],
    agent: 'lists',
  }),
  firewalldZone: ofHost<FirewalldZoneFact>({
    subject: (fact) => `${fact.name} ${fact.permanent}`,
    setting: null,
    names: [],
    agent: 'merges',
  }),
  firewallChange: ofHost<FirewallChangeFact>({ subject: single, setting: null, names: [], agent: 'never' }),
  iptablesRules: ofHost<IptablesRulesFact>({
    subject: (fact) => fact.backend ?? '',
    setting: null,
    names: [],
    agent: 'lists',
  }),
  iptables: ofHost<IptablesFact>({ subject: single, setting: whole, names: [], agent: 'merges' }),
  capture: ofHost<CaptureFact>({
    subject: (fact) => `${fact.device} ${fact.filter?.join()}`,
    setting: null,
    names: [],
    agent: 'never',
  }),
  offload: ofHost<OffloadFact>({
    subject: (fact) => fact.device,
    setting: whole,
    names: [],
    agent: 'merges',
  }),
};
