import type { FactKind, FactTypes, HostKind, ProbeFact } from './facts';

/** Facts of one kind with the same subject describe the same thing. */
type Subjects<Kinds extends FactKind> = { [K in Kinds]: (fact: FactTypes[K]) => string };

const single = () => '';
const named = ({ name }: { name: string }) => name;
const namespaced = ({ namespace, name }: { namespace?: string; name: string }) => `${namespace}/${name}`;

const probed = (fact: ProbeFact) => `${fact.protocol} ${fact.target} ${fact.port} ${fact.bytes}`;

const CLUSTER_SUBJECTS: Subjects<Exclude<FactKind, HostKind>> = {
  cluster: single,
  apiContact: (fact) => fact.server,
  apiServer: (fact) => fact.ip,
  node: named,
  pod: namespaced,
  daemonSet: namespaced,
  program: (fact) => `${fact.program} ${fact.host ?? fact.pod?.name}`,
  kubeadmConfig: single,
  serviceRange: named,
  expectedHost: named,
  flannelConfig: (fact) => `${fact.store} ${fact.location}`,
  flannelLease: (fact) => `${fact.store} ${fact.prefix} ${fact.subnets.join()}`,
  flannelLookup: (fact) => `${fact.store} ${fact.prefix}`,
  calicoPool: named,
  calicoBlock: (fact) => `${fact.cidr} ${fact.node}`,
  calicoSettings: single,
  ciliumConfig: single,
  ciliumNode: named,
  etcdMember: (fact) => `${fact.clusterId} ${fact.id}`,
  etcdEndpoint: (fact) => fact.endpoint,
  etcdAlarm: (fact) => `${fact.memberId} ${fact.alarm}`,
  podProbe: probed,
  securityGroup: named,
  sourceCheck: named,
  podIptables: (fact) => fact.backend,
  statedRange: (fact) => `${fact.type} ${fact.cidr}`,
  podCount: (fact) => fact.node,
  podLink: single,
  bootstrapToken: (fact) => fact.id,
};

const HOST_SUBJECTS: Subjects<HostKind> = {
  host: single,
  link: named,
  route: (fact) => `${fact.table} ${fact.to} ${fact.device}`,
  routingRule: (fact) => `${fact.priority} ${fact.from}`,
  neighbour: (fact) => `${fact.device} ${fact.ip}`,
  fdb: (fact) => `${fact.device} ${fact.mac}`,
  tableDigest: (fact) => `${fact.table} ${fact.device} ${fact.family} ${fact.bits}`,
  setting: (fact) => `${fact.area} ${fact.name} ${fact.running || fact.file}`,
  process: (fact) => fact.program,
  service: (fact) => fact.unit,
  container: (fact) => fact.program,
  file: (fact) => fact.path,
  fileCopy: (fact) => `${fact.file} ${fact.from} ${fact.to}`,
  listener: (fact) => `${fact.protocol} ${fact.address} ${fact.port}`,
  module: named,
  swap: single,
  disk: (fact) => fact.mount,
  certificate: named,
  subnetEnv: single,
  cniConfig: (fact) => fact.file ?? '',
  configDrive: single,
  balancer: named,
  bgpPeer: (fact) => fact.address,
  unknownKubeadmKey: (fact) => fact.key,
  reservations: (fact) => fact.network,
  manifest: (fact) => fact.file,
  kubeadmRun: (fact) => fact.verb,
  probe: probed,
  peerProbe: (fact) => fact.peer,
  firewallChain: (fact) =>
    [fact.program, fact.backend, fact.family, fact.table, fact.name, fact.complete].join(),
  firewalldZone: (fact) => `${fact.name} ${fact.permanent}`,
  firewallChange: single,
  iptablesRules: (fact) => fact.backend ?? '',
  iptables: single,
  capture: (fact) => `${fact.device} ${fact.filter?.join()}`,
  offload: (fact) => fact.device,
  event: (fact) => `${fact.type} ${fact.subject}`,
  logTail: (fact) => fact.program,
};

const SUBJECTS: Subjects<FactKind> = { ...CLUSTER_SUBJECTS, ...HOST_SUBJECTS };

const HOST_KINDS = new Set(Object.keys(HOST_SUBJECTS));

export const isHostKind = (kind: FactKind): kind is HostKind => HOST_KINDS.has(kind);

/** Of a host's fact, its subject on that host. */
export const subjectOf = <K extends FactKind>(kind: K, fact: FactTypes[K]): string => SUBJECTS[kind](fact);
