import type { Compared } from '@/lib/checks/finding';
import { quoteValue } from '@/lib/topology/quote';
import { answers } from '@/lib/topology/etcd/endpoints';
import type { EtcdOutsider } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { agree, list, who } from '@/lib/util/words';
import { etcdctl, addMember } from '@/lib/fixes/etcd/etcdctl';
import { signsOfFounding, type Sign } from '@/lib/topology/etcd/founders';
import { machineOf, everyMember, isHealthy, hasAnswered } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { copyData, setDataAside } from '@/lib/fixes/etcd/installation';
import { replaceMember, startAsJoiner } from '@/lib/fixes/etcd/replace';

function stepsToJoin(topology: Topology, { machine, clusterId }: EtcdOutsider) {
  const member = topology.etcd.members.find((each) => each.machine === machine);
  if (member && member.state !== 'unstarted') return replaceMember(topology, member);
  const own = topology.facts.all('etcdEndpoint').find((each) => each.clusterId === clusterId)?.memberId;
  const peers =
    topology.facts
      .all('etcdMember')
      .find(({ id }) => id === own)
      ?.peerUrls.join() ?? 'PEER_URL';
  const announce = addMember(topology, 'Announce it to the cluster.', machine, peers);
  return [
    copyData(topology, machine),
    setDataAside(topology, machine),
    ...(member ? [] : [announce]),
    startAsJoiner(topology, machine),
  ];
}

function otherCluster(topology: Topology, clusterId: string, outsiders: EtcdOutsider[]): EtcdProblem {
  const { facts, etcd } = topology;
  const nodes = outsiders.map(machineOf);
  const statuses = facts.all('etcdEndpoint').filter((each) => answers(each) && each.clusterId);
  const strangers = outsiders.filter(
    ({ machine }) => !etcd.members.some((member) => member.machine === machine),
  );
  const unlist = `If ${list(strangers.map(({ endpoint }) => endpoint))} is meant to be a separate etcd, take it out of the endpoints, here and in every client, and stop there.`;
  return {
    nodes,
    title: `${who(nodes, 'member')} ${agree(nodes, 'runs', 'run')} a different etcd cluster from the rest`,
    effect:
      'The two clusters share no data and ignore each other. A client that uses both sees objects come and go.',
    compared: [
      ...outsiders.map(({ machine }) => ({ label: machine, value: clusterId, wrong: true })),
      {
        label: list(etcd.members.filter(isHealthy).map(({ machine }) => machine)),
        value: etcd.clusterId ?? '',
      },
    ],
    evidence: statuses.map((each) =>
      quoteValue(each.origin, `etcd endpoint ${each.endpoint}`, 'cluster id', each.clusterId ?? ''),
    ),
    fix: {
      steps: [
        ...(strangers.length > 0 ? [{ text: unlist }] : []),
        // Members join one at a time, and the finding returns for the next.
        ...outsiders.slice(0, 1).flatMap((outsider) => stepsToJoin(topology, outsider)),
      ],
      warning: `Joining discards all that was written to cluster ${clusterId}. First make sure that the other one holds the data you want.`,
    },
  };
}

function rowsOf({ member, isToldNew, clusters }: Sign): Compared[] {
  if (clusters)
    return [
      { label: `Cluster of ${member?.machine ?? 'the caller'}`, value: clusters.odd, wrong: true },
      { label: 'Cluster of the others', value: clusters.others },
    ];
  const told = { label: 'initial-cluster-state', value: 'new', wrong: true };
  return isToldNew ? [told, { label: 'For an added member', value: 'existing' }] : [];
}

function founder(topology: Topology, signs: NonEmpty<Sign>): EtcdProblem {
  const [{ member }] = signs;
  const machine = member?.machine;
  const compare = "Compare the members' cluster ids: the odd one is the one to empty.";
  const ask = etcdctl(topology, compare, 'endpoint status --cluster -w json');
  const stranger = {
    text: 'Find the etcd that still lists this member in its data, and stop it or empty its data directory.',
  };
  return {
    nodes: member ? [machineOf(member)] : [],
    title: machine
      ? `${machine} founds an etcd cluster of its own instead of joining`
      : 'An etcd of another cluster calls this one',
    effect:
      'Members ignore a peer whose cluster id differs, so it never joins them. The id stays in its data directory.',
    // A sound member's log proves that a stranger calls it, and no member can say more.
    settle: !member || signs.some(({ certain }) => certain) ? undefined : ask,
    compared: signs.flatMap(rowsOf).slice(0, 4),
    evidence: signs.flatMap(({ evidence }) => evidence),
    fix: {
      steps: machine
        ? [copyData(topology, machine), setDataAside(topology, machine), startAsJoiner(topology, machine)]
        : [stranger],
      warning: `Move the data on ${machine ?? 'that host'} only: the other members hold the cluster's. One that has been a member before must also be removed and added again.`,
    },
  };
}

export const etcdClusterIdMismatch = etcdCheck({
  id: 'etcd-cluster-id-mismatch',
  title: 'etcd members belong to different clusters',
  explanation:
    'A member that starts with no data and initial-cluster-state "new" founds a cluster. The id stays in its data directory, so changing the flag later does nothing.',
  proof:
    'Endpoints or logs report different cluster ids, or a member that was added later has initial-cluster-state "new".',
  quietOn: ['"new" on the members that founded the cluster'],
  remedy: 'Empty the data directory of the odd member, and start it with initial-cluster-state "existing".',
  breaks: ['etcd-member'],
  find(topology) {
    const { outsiders = [] } = topology.etcd;
    const apart = groupBy(outsiders, ({ clusterId }) => clusterId);
    const founders = groupBy(signsOfFounding(topology), ({ member }) => member?.machine ?? '');
    for (const { machine } of outsiders) founders.delete(machine);
    return [
      ...[...apart].map(([clusterId, group]) => otherCluster(topology, clusterId, group)),
      ...[...founders.values()].map((signs) => founder(topology, signs)),
    ];
  },
  couldShow: (topology) => everyMember(topology, hasAnswered),
  needs: 'etcdctl endpoint status --cluster -w json',
});
