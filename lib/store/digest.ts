import { createHash } from 'node:crypto';
import type { Evidence, ObservationOf } from '@/lib/evidence/evidence';
import type { FactKind, FactTypes } from '@/lib/evidence/facts';
import { pairsWithEvidence } from '@/lib/report/link-counts';
import { linkBetween } from '@/lib/report/links';
import type { Report } from '@/lib/report/report';
import { unique } from '@/lib/util/collections';

const whole = <T>(fact: T) => fact;

/** The part of each fact that is a setting. Null for a kind that counts only through the report. */
const SETTINGS: { [K in FactKind]: ((fact: FactTypes[K]) => unknown) | null } = {
  cluster: null,
  apiContact: null,
  apiServer: whole,
  node: ({ conditions, createdAt, bootId, labels, ...settings }) => settings,
  pod: null,
  daemonSet: ({ createdAt, desired, ready, ...settings }) => settings,
  program: ({ ready, pod, ...settings }) => settings,
  kubeadmConfig: whole,
  serviceRange: whole,
  expectedHost: whole,
  flannelConfig: whole,
  flannelLease: whole,
  flannelLookup: null,
  calicoPool: whole,
  calicoBlock: null,
  calicoSettings: whole,
  ciliumConfig: whole,
  ciliumNode: null,
  etcdMember: null,
  etcdEndpoint: null,
  etcdAlarm: null,
  podProbe: null,
  securityGroup: null,
  sourceCheck: whole,
  podIptables: null,
  statedRange: whole,
  podCount: null,
  podLink: null,
  bootstrapToken: null,
  host: ({ clock, uptimeSeconds, bootId, ...settings }) => settings,
  // Each pod has an interface, and may have a route and a neighbour entry.
  link: null,
  route: null,
  routingRule: whole,
  neighbour: null,
  fdb: whole,
  tableDigest: null,
  setting: whole,
  process: null,
  service: whole,
  container: null,
  file: null,
  fileCopy: null,
  listener: null,
  module: null,
  swap: whole,
  disk: null,
  certificate: whole,
  subnetEnv: whole,
  cniConfig: whole,
  configDrive: whole,
  balancer: whole,
  bgpPeer: null,
  unknownKubeadmKey: null,
  reservations: null,
  manifest: whole,
  kubeadmRun: null,
  probe: null,
  peerProbe: null,
  firewallChain: null,
  firewalldZone: null,
  firewallChange: null,
  iptablesRules: null,
  iptables: whole,
  capture: null,
  offload: whole,
  event: null,
  logTail: null,
};

function settingsIn<K extends FactKind>({ kind, facts, origin }: ObservationOf<K>): unknown[] {
  const settingsOf = SETTINGS[kind];
  return settingsOf ? facts.map((fact) => [kind, origin.host, settingsOf({ ...fact, line: undefined })]) : [];
}

const asSet = (items: unknown[]) => unique(items.map((item) => JSON.stringify(item))).sort();

function topologyOf({ cluster, nodes, network, etcd, comparison }: Report) {
  const { name, ...identity } = cluster;
  const { suggested, members, ...etcdCluster } = etcd;
  return [
    identity,
    network,
    nodes.map(({ pods, details, badge, hostEvidence, ...node }) => node),
    comparison,
    etcdCluster,
    members.map(({ dbSize, dbSizeInUse, reason, origin, ...member }) => member),
  ];
}

function linkStatesOf(report: Report): string[] {
  const states = pairsWithEvidence(report).map(([a, b]) => [
    a.name,
    b.name,
    linkBetween(report, a, b)?.state,
  ]);
  return asSet([...states, ...(report.links?.stale ?? [])]);
}

/** Changes with topology, settings, findings, and the states of sources and links; not with times, counters or ordinary pods. */
export function digestOf(evidence: Evidence, report: Report): string {
  // Wording is left out, because it holds ages and counts.
  const findings = report.findings.map(({ id, severity, nodes, causedBy, unconfirmed }) => [
    id,
    severity,
    nodes,
    causedBy,
    unconfirmed?.why,
  ]);
  const sources = report.sources.map(({ id, state, problems }) => [
    id,
    state,
    asSet(problems.map(({ code, subject }) => [code, subject])),
  ]);
  const settings = evidence.observations.flatMap((observation) => settingsIn<FactKind>(observation));
  const state = [report.checksRevision, topologyOf(report), asSet(settings), asSet(findings), asSet(sources)];
  if (report.links) state.push(linkStatesOf(report));
  return createHash('sha256').update(JSON.stringify(state)).digest('hex');
}
