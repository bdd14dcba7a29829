import type { Check, Problem } from '@/lib/checks/check';
import { quoteValue } from '@/lib/topology/quote';
import { answers } from '@/lib/topology/etcd/endpoints';
import type { EtcdOutsider } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { agree, list, who } from '@/lib/util/words';
import { confirmHealth, etcdctl } from '@/lib/fixes/etcd/etcdctl';
import { founderProblems } from './founders';
import { machineOf } from '@/lib/topology/etcd/members';
import { conclude } from '@/lib/checks/etcd-check';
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
  const announce = etcdctl(topology, 'Announce it to the cluster.', [
    'member',
    'add',
    machine,
    `--peer-urls=${peers}`,
  ]);
  return [
    copyData(topology, machine),
    setDataAside(topology, machine),
    ...(member ? [] : [announce]),
    startAsJoiner(topology, machine),
  ];
}

function otherCluster(topology: Topology, clusterId: string, outsiders: EtcdOutsider[]): Problem {
  const { facts, etcd } = topology;
  const nodes = outsiders.map(machineOf);
  const statuses = facts.all('etcdEndpoint').filter((each) => answers(each) && each.clusterId);
  const strangers = outsiders.filter(
    ({ machine }) => !etcd.members.some((member) => member.machine === machine),
  );
  const unlist = `If ${list(strangers.map(({ endpoint }) => endpoint))} is meant to be a separate etcd, take it out of the endpoints, here and in every client, and stop there.`;
  return {
    severity: 'error',
    nodes,
    title: `${who(nodes, 'member')} ${agree(nodes, 'runs', 'run')} a different etcd cluster from the rest`,
    effect:
      'The two clusters share no data and ignore each other. A client that uses both sees objects come and go.',
    compared: [
      ...outsiders.map(({ machine }) => ({ label: machine, value: clusterId, wrong: true })),
      {
        label: list(etcd.members.flatMap(({ state, machine }) => (state === 'healthy' ? [machine] : []))),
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
      confirm: confirmHealth(topology),
    },
  };
}

export const etcdClusterIdMismatch: Check = {
  id: 'etcd-cluster-id-mismatch',
  family: 'etcd',
  title: 'etcd members belong to different clusters',
  explanation:
    'A member that starts with no data and initial-cluster-state "new" founds a cluster. The id stays in its data directory, so changing the flag later does nothing.',
  proof:
    'Endpoints or logs report different cluster ids, or a member that was added later has initial-cluster-state "new".',
  quietOn: ['"new" on the members that founded the cluster'],
  remedy: 'Empty the data directory of the odd member, and start it with initial-cluster-state "existing".',
  breaks: ['etcd-member'],
  run(topology) {
    const { members, outsiders = [] } = topology.etcd;
    const apart = [...groupBy(outsiders, ({ clusterId }) => clusterId)];
    const unheard = founderProblems(topology).filter(
      ({ nodes }) => !nodes.some(({ name }) => outsiders.some(({ machine }) => machine === name)),
    );
    const problems = [
      ...apart.map(([clusterId, group]) => otherCluster(topology, clusterId, group)),
      ...unheard,
    ];
    const allAsked =
      members.length > 0 && members.every(({ state, endpoint }) => endpoint && state === 'healthy');
    return conclude(topology, problems, allAsked, 'etcdctl endpoint status --cluster -w json');
  },
};
