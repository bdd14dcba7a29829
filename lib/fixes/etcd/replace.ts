/** Gives one member a fresh copy of the data, from the others. */
import { backUpCluster } from '@/lib/fixes/backup';
import type { FixStep } from '@/lib/knowledge/fix';
import { PARKED } from '@/lib/knowledge/installers/static-pods';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { serversKeepEtcd } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { removeMember, addMember } from './etcdctl';
import { byHand, serviceOn, serviceStep, setDataAside } from './installation';

/** Starts a member that has no data, so that it copies the cluster's. */
export function startAsJoiner(topology: Topology, machine: string): FixStep {
  const { settings, inPod } = serviceOn(topology, machine);
  const text = serversKeepEtcd(topology.install)
    ? `In ${settings}, remove cluster-init, point "server:" at a working server, and set "token:" to that server's.`
    : `In ${inPod ? `${PARKED}/etcd.yaml` : settings}, set initial-cluster-state to "existing", and list every member in initial-cluster.`;
  return serviceStep(topology, machine, 'start', `${text} Then start it.`);
}

export function replaceMember(topology: Topology, member: EtcdMemberView): FixStep[] {
  const { name, machine, peerUrls } = member;
  if (topology.install.profile.datastore.operated)
    return [
      ...backUpCluster(topology, member),
      byHand(topology, { text: `Replace the member on ${machine}.`, harm: 'data-loss' }),
    ];
  const again = 'Add it again. This prints the initial-cluster that it needs.';
  const readmit: FixStep[] = serversKeepEtcd(topology.install)
    ? [
        {
          text: 'Delete its Node, which removes the member.',
          command: sh`kubectl delete node ${machine}`,
          harm: 'data-loss',
        },
      ]
    : [
        removeMember(topology, 'Remove it from the cluster.', member),
        addMember(topology, again, name || machine, peerUrls.join() || 'PEER_URL', member),
      ];
  return [
    ...backUpCluster(topology, member),
    setDataAside(topology, machine),
    ...readmit,
    startAsJoiner(topology, machine),
  ];
}
