import type { Finding, Severity } from '@/lib/checks/finding';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { groupBy, unique } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';
import { faultsOf } from './faults';
import type { Report, ReportNode } from './report';

export const AREAS = {
  findings: 'Findings',
  machines: 'Machines',
  ranges: 'Ranges',
  addresses: 'Addresses',
  links: 'Links',
  etcd: 'etcd',
  settings: 'Settings',
} as const;

export type Area = keyof typeof AREAS;

/** One difference between two reports. The same change on many machines is one. */
export interface Change {
  area: Area;
  kind: 'added' | 'removed' | 'changed';
  /** Empty for a change to the whole cluster. */
  nodes: string[];
  /** "status", "pod range", or a finding's title. */
  what: string;
  before: string | null;
  after: string | null;
  /** For a finding. */
  finding?: { id: string; severity: Severity };
}

type Value = string | number | boolean | null | undefined | readonly string[];
type Field<T> = [area: Area, what: string, read: (of: T) => Value];

const textOf = (value: Value) => (typeof value === 'object' ? value?.join(', ') : value?.toString()) || null;

function change(area: Area, nodes: string[], what: string, was: Value, is: Value): Change[] {
  const [before, after] = [textOf(was), textOf(is)];
  if (before === after) return [];
  const kind = (before === null && 'added') || (after === null && 'removed') || 'changed';
  return [{ area, kind, nodes, what, before, after }];
}

const compare = <T>(fields: Field<T>[], nodes: string[], before: T, after: T) =>
  fields.flatMap(([area, what, read]) => change(area, nodes, what, read(before), read(after)));

/** Each thing of either list, with its counterpart in the other. */
function paired<T>(before: T[], after: T[], keyOf: (item: T) => string): [T | undefined, T | undefined][] {
  const [was, is] = [groupBy(before, keyOf), groupBy(after, keyOf)];
  return unique([...is.keys(), ...was.keys()]).map((key) => [was.get(key)?.[0], is.get(key)?.[0]]);
}

const CLUSTER_FIELDS: Field<Report>[] = [
  ['settings', 'Kubernetes version', ({ cluster }) => cluster.version],
  ['addresses', 'API endpoint', ({ cluster }) => cluster.apiEndpoint],
  ['ranges', 'pod range', ({ network }) => network.podRanges],
  ['ranges', 'service range', ({ network }) => network.serviceRanges],
  ['links', 'pod network', ({ network }) => network.summary],
  ['etcd', 'leader', ({ etcd }) => etcd.members.find(({ leader }) => leader)?.name],
];

const NODE_FIELDS: Field<ReportNode>[] = [
  ['machines', 'status', ({ status }) => status],
  ['machines', 'roles', ({ roles }) => roles],
  ['machines', 'zone', ({ zone }) => zone],
  ['addresses', 'address', ({ addresses }) => addresses],
  ['ranges', 'pod range', ({ podCidrs }) => podCidrs],
  ['links', 'tunnel endpoint', ({ overlay }) => overlay?.endpoint],
  ['links', 'backend', ({ overlay }) => overlay?.backend],
  ['links', 'VNI', ({ overlay }) => overlay?.vni],
  ['links', 'tunnel port', ({ overlay }) => overlay?.port],
  ['links', 'VTEP MAC', ({ overlay }) => overlay?.vtepMac],
  ['settings', 'taints', ({ details }) => details.find(({ label }) => label === 'Taints')?.value],
];

const MEMBER_FIELDS: Field<EtcdMemberView>[] = [
  ['etcd', 'member state', ({ state }) => state],
  ['etcd', 'member role', ({ learner }) => (learner ? 'learner' : 'voter')],
  ['etcd', 'member id', ({ id }) => id],
  ['etcd', 'peer URL', ({ peerUrls }) => peerUrls],
  ['etcd', 'alarm', ({ alarms }) => alarms],
];

/** By each earlier finding whose id is gone: the id under which it goes on, with other nodes. */
function laterIds(before: Finding[], after: Finding[]): Map<Finding, string | undefined> {
  const kept = new Set(after.map(({ id }) => id));
  const idByKey = new Map(after.flatMap(faultsOf).map(({ key, finding }) => [key, finding.id]));
  const laterId = (finding: Finding) => faultsOf(finding).flatMap(({ key }) => idByKey.get(key) ?? [])[0];
  return new Map(before.filter(({ id }) => !kept.has(id)).map((finding) => [finding, laterId(finding)]));
}

function findingChanges(before: Report, after: Report): Change[] {
  const blame = (finding: Finding | undefined) =>
    finding && [finding.severity, finding.nodes.join(', ')].filter(Boolean).join(' on ');
  const later = laterIds(before.findings, after.findings);
  return paired(before.findings, after.findings, (each) => later.get(each) ?? each.id).flatMap(
    ([was, is]) => {
      const finding = is ?? was;
      if (!finding) return [];
      const { id, severity, title } = finding;
      const nodes = unique([...(was?.nodes ?? []), ...(is?.nodes ?? [])]);
      return change('findings', nodes, title, blame(was), blame(is)).map((each) => ({
        ...each,
        finding: { id, severity },
      }));
    },
  );
}

function machineChanges(before: Report, after: Report): Change[] {
  const summary = (node: ReportNode | undefined) =>
    node && ([...node.roles, ...node.addresses].join(', ') || 'present');
  return paired(before.nodes, after.nodes, ({ name }) => name).flatMap(([was, is]) => {
    const nodes = [is?.name ?? was?.name ?? ''];
    return was && is
      ? compare(NODE_FIELDS, nodes, was, is)
      : change('machines', nodes, 'machine', summary(was), summary(is));
  });
}

function etcdChanges(before: Report, after: Report): Change[] {
  return paired(before.etcd.members, after.etcd.members, ({ machine }) => machine).flatMap(([was, is]) => {
    const nodes = [is?.machine ?? was?.machine ?? ''];
    return was && is
      ? compare(MEMBER_FIELDS, nodes, was, is)
      : change('etcd', nodes, 'member', was?.state, is?.state);
  });
}

function linkChanges(before: Report, after: Report): Change[] {
  const broken = ({ findings }: Report) =>
    findings.flatMap(({ links }) =>
      links.flatMap(({ nodes, state, reason }) =>
        state === 'broken' ? nodes.map((name) => ({ name, reason })) : [],
      ),
    );
  return paired(broken(before), broken(after), ({ name }) => name).flatMap(([was, is]) =>
    change('links', [is?.name ?? was?.name ?? ''], 'broken links', was?.reason, is?.reason),
  );
}

/** A setting that only one of the two knows has not changed: its host was merely not reported. */
function settingChanges(before: Report, after: Report): Change[] {
  const settings = ({ comparison }: Report) =>
    comparison.flatMap(({ group, name, values }) =>
      values.flatMap(({ value, nodes }) => nodes.map((node) => ({ node, what: `${group} ${name}`, value }))),
    );
  return paired(settings(before), settings(after), ({ node, what }) => `${node} ${what}`).flatMap(
    ([was, is]) => (was && is ? change('settings', [is.node], is.what, was.value, is.value) : []),
  );
}

export function diffReports(before: Report, after: Report): Change[] {
  const changes = [
    ...findingChanges(before, after),
    ...compare(CLUSTER_FIELDS, [], before, after),
    ...[machineChanges, etcdChanges, linkChanges, settingChanges].flatMap((changesIn) =>
      changesIn(before, after),
    ),
  ];
  const alike = groupBy(changes, ({ nodes, ...rest }) => JSON.stringify([nodes.length > 0, rest]));
  const areas = Object.keys(AREAS);
  return [...alike.values()]
    .map((group) => ({ ...group[0], nodes: group.flatMap(({ nodes }) => nodes).sort(compareNames) }))
    .sort((a, b) => areas.indexOf(a.area) - areas.indexOf(b.area));
}
