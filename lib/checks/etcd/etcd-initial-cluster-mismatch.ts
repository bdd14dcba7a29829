import type { Compared } from '@/lib/checks/finding';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { canonicalIp } from '@/lib/net/range';
import { unrecovered } from '@/lib/topology/etcd/log';
import {
  configuredHosts,
  declaredOn,
  etcdSetting,
  hostsOf,
  type EtcdSetting,
} from '@/lib/topology/etcd/settings';
import { eventsOn, runs, serviceOn as unitOn } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique, type NonEmpty, namesOf } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { listMembers } from '@/lib/fixes/etcd/etcdctl';
import { authorOf, everyMember, isHealthy } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ETCD_COMMAND_LINE } from '@/lib/fixes/etcd/commands';
import { changeSettings } from '@/lib/fixes/etcd/installation';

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
  const own = facts.host(host);
  return (
    listed?.state === 'healthy' ||
    unitOn(own, 'etcd')?.state === 'active' ||
    runs(own, 'etcd')?.is === true ||
    eventsOn(own, 'etcd-serving', 'etcd-own-id').length > 0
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
  const mismatch = (kind: Mismatch['kind'], label: string, own: EtcdSetting, expected: string[]) => ({
    name: host,
    kind,
    compared: [
      { label: `${label} on ${host}`, value: own.value, wrong: true },
      { label: 'initial-cluster has', value: list(expected, 7) },
    ],
    evidence: [own.quote, cluster.quote],
  });
  if (name && listed.length === 0) return [mismatch('name', 'Name', name, unique(namesOf(declared)))];
  if (!peers) return [];
  const isMissing = name
    ? differ(peers.urls, listed)
    : peers.urls.some((url) => listed.every((other) => differ([url], [other])));
  return isMissing ? [mismatch('url', 'Peer URL', peers, listed)] : [];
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

function problemOf(topology: Topology, mismatches: NonEmpty<Mismatch>): EtcdProblem {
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
  const edit = ({ name }: { name: string }) => [changeSettings(topology, name, change)];
  return {
    nodes,
    affects: 'all',
    title: `etcd cannot start on ${who(nodes, 'member')}: ${FAULTS[kind]}`,
    effect: 'A member without data finds itself and its peers through that list, so it exits at every start.',
    compared: mismatches.flatMap(({ compared }) => compared),
    evidence: mismatches.flatMap(({ evidence }) => evidence),
    fix: { steps: [...(kind === 'members' ? [compare] : []), ...onEach(nodes, edit)] },
  };
}

export const etcdInitialClusterMismatch = etcdCheck({
  id: 'etcd-initial-cluster-mismatch',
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
  find(topology) {
    const logged = fromLogs(topology);
    const mayFail = (host: string) => logged.some(({ name }) => name === host) || !hasStarted(topology, host);
    const set = configuredHosts(topology.facts)
      .filter(mayFail)
      .flatMap((host) => fromSettings(topology, host));
    return [...groupBy([...set, ...logged], ({ kind }) => kind).values()].map((alike) =>
      problemOf(topology, alike),
    );
  },
  couldShow: (topology) =>
    everyMember(topology, isHealthy) ||
    configuredHosts(topology.facts).some((host) => declaredOn(topology.facts, host).length > 0),
  needs: ETCD_COMMAND_LINE,
});
