import type { Check, Problem } from '@/lib/checks/check';
import type { Compared } from '@/lib/checks/finding';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { canonicalIp } from '@/lib/net/range';
import { unrecovered } from '@/lib/topology/etcd/log';
import { configuredHosts, declaredOn, etcdSetting, hostsOf, urlsIn } from '@/lib/topology/etcd/settings';
import { eventsOn, runs, serviceOn as unitOn } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique, type NonEmpty } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { confirmHealth, listMembers } from '@/lib/fixes/etcd/etcdctl';
import { authorOf, quoteSetting } from '@/lib/topology/etcd/members';
import { conclude } from '@/lib/checks/etcd-check';
import { ETCD_COMMAND_LINE } from '@/lib/fixes/etcd/commands';
import { serviceOn, serviceStep } from '@/lib/fixes/etcd/installation';

const FAULTS = {
  name: 'its name is not in initial-cluster',
  url: 'its peer URL is not the one in initial-cluster',
  members: "its initial-cluster is not the cluster's member list",
};

interface Mismatch {
  name: string;
  kind: keyof typeof FAULTS;
  compared: Compared[];
  evidence: Quote[];
}

/** Once a member has data, etcd no longer reads the list. */
function hasStarted({ facts, etcd }: Topology, host: string): boolean {
  const listed = etcd.members.find(({ machine }) => machine === host);
  return (
    listed?.state === 'healthy' ||
    unitOn(facts.host(host), 'etcd')?.state === 'active' ||
    runs(facts.host(host), 'etcd')?.is === true ||
    eventsOn(facts.host(host), 'etcd-serving', 'etcd-own-id').length > 0
  );
}

/** etcd resolves names before it compares, so a name and an address may well agree. */
function differ(own: string[], declared: string[]): boolean {
  const bare = (urls: string[]) =>
    urls
      .map((url) => URL.parse(url)?.origin ?? url)
      .sort()
      .join();
  const hosts = hostsOf([...own, ...declared]);
  const isComparable = hosts.length === 1 || hosts.every(canonicalIp);
  return own.length > 0 && isComparable && bare(own) !== bare(declared);
}

function fromSettings({ facts }: Topology, host: string): Mismatch[] {
  const [name, cluster, peers] = ['name', 'initial-cluster', 'initial-advertise-peer-urls'].map((key) =>
    etcdSetting(facts, host, key),
  );
  const declared = declaredOn(facts, host);
  if (!cluster || declared.length === 0) return [];
  const listed = declared.filter((member) => !name || member.name === name.value).map(({ url }) => url);
  const proof = (key: string, own: typeof cluster) => [
    quoteSetting(host, key, own),
    quoteSetting(host, 'initial-cluster', cluster),
  ];
  const rows = (label: string, value: string, expected: string[]) => [
    { label: `${label} on ${host}`, value, wrong: true },
    { label: 'initial-cluster has', value: list(expected, 7) },
  ];
  if (name && listed.length === 0) {
    const compared = rows('Name', name.value, unique(declared.map((member) => member.name)));
    return [{ name: host, kind: 'name', compared, evidence: proof('name', name) }];
  }
  const own = urlsIn(peers?.value);
  const isMissing = name
    ? differ(own, listed)
    : own.some((url) => listed.every((other) => differ([url], [other])));
  if (!peers || !isMissing) return [];
  return [
    {
      name: host,
      kind: 'url',
      compared: rows('Peer URL', peers.value, listed),
      evidence: proof('initial-advertise-peer-urls', peers),
    },
  ];
}

function fromLogs(topology: Topology): Mismatch[] {
  const types = [
    ['etcd-name-not-listed', 'name'],
    ['etcd-url-not-listed', 'url'],
    ['etcd-list-not-the-clusters', 'members'],
  ] as const;
  return types.flatMap(([type, kind]) =>
    unrecovered(topology.facts, type).map((event) => ({
      name: authorOf(topology, event).machine,
      kind,
      compared: [],
      evidence: [quoteEvent(event)],
    })),
  );
}

function problemOf(topology: Topology, mismatches: NonEmpty<Mismatch>): Problem {
  const [{ kind }] = mismatches;
  const nodes = unique(mismatches.map(({ name }) => name)).map((name) => ({ name }));
  const change =
    kind === 'members'
      ? 'list exactly those members in initial-cluster'
      : 'make initial-cluster hold this member as NAME=URL, with its own name and initial-advertise-peer-urls';
  const compare = listMembers(
    topology,
    'See the members and their peer URLs. If this one is missing, announce it with "member add".',
  );
  const edit = ({ name }: { name: string }) => [
    serviceStep(
      topology,
      name,
      'restart',
      `In ${serviceOn(topology, name).settings}, ${change}. Then restart it.`,
    ),
  ];
  return {
    severity: 'error',
    nodes,
    affects: 'all',
    title: `etcd cannot start on ${who(nodes, 'member')}: ${FAULTS[kind]}`,
    effect: 'A member without data finds itself and its peers through that list, so it exits at every start.',
    compared: mismatches.flatMap(({ compared }) => compared),
    evidence: mismatches.flatMap(({ evidence }) => evidence),
    fix: {
      steps: [...(kind === 'members' ? [compare] : []), ...onEach(nodes, edit)],
      confirm: confirmHealth(topology),
    },
  };
}

export const etcdInitialClusterMismatch: Check = {
  id: 'etcd-initial-cluster-mismatch',
  family: 'etcd',
  title: 'An etcd member is missing from its own initial-cluster',
  explanation:
    'At its first start a member looks for its name in initial-cluster, and expects its own peer URL there. Settings that were copied from another host, or changed in one place only, stop it.',
  proof: 'Its name or its peer URL is not in initial-cluster, or it logs that the list does not fit.',
  quietOn: [
    'kubeadm members, whose lists differ',
    'A member that runs, and so no longer reads the list',
    'A proxy',
  ],
  remedy: 'Make name, initial-advertise-peer-urls and initial-cluster agree.',
  breaks: ['etcd-member'],
  explainedBy: ['node-ip-changed', 'inventory-ip-commented-out', 'etcd-peer-url-loopback'],
  run(topology) {
    const hosts = configuredHosts(topology.facts);
    const logged = fromLogs(topology);
    const mayFail = (host: string) => logged.some(({ name }) => name === host) || !hasStarted(topology, host);
    const mismatches = [...hosts.filter(mayFail).flatMap((host) => fromSettings(topology, host)), ...logged];
    const problems = [...groupBy(mismatches, ({ kind }) => kind).values()].map((alike) =>
      problemOf(topology, alike),
    );
    const { members } = topology.etcd;
    const allRun = members.length > 0 && members.every(({ state }) => state === 'healthy');
    const listWasRead = hosts.some((host) => declaredOn(topology.facts, host).length > 0);
    return conclude(topology, problems, allRun || listWasRead, ETCD_COMMAND_LINE);
  },
};
