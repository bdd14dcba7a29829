import type { FixStep } from '@/lib/knowledge/fix';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

export const RECREATION_WARNING =
  'Recreating pods interrupts them, and those that no controller owns do not come back.';

export function lowerMtu(topology: Topology, room: number, overhead: number): FixStep {
  switch (topology.network.cni) {
    case 'calico':
    case 'canal':
      return {
        text: `Set Calico's MTU to ${room}: veth_mtu in its ConfigMap, or spec.calicoNetwork.mtu in the operator's Installation. A CNI config that your installer writes needs "mtu": ${room} too.`,
      };
    case 'cilium':
      return {
        text: "Give Cilium the network's MTU. It takes off the overhead itself.",
        command: sh`cilium config set mtu ${room + overhead}`,
      };
    case 'weave':
      return {
        text: "Set Weave's MTU. Each host takes it at its next boot.",
        command: sh`kubectl -n kube-system set env daemonset/weave-net -c weave WEAVE_MTU=${room}`,
      };
    default:
      return {
        text: `Give pods an MTU of ${room}, on all nodes. flannel derives it from its interface when it starts, or from "MTU": ${room + overhead} under Backend in net-conf.json (0.21.3 and later). Remove any larger "mtu" from the CNI config, and, one node at a time, delete flannel's device and cni0, which keep the old value.`,
      };
  }
}
