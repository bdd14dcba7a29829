import type { FixStep } from '@/lib/knowledge/fix';
import { resetKubeadm } from '@/lib/knowledge/installers/kubeadm';
import { eventsOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import { backUpIfMaster } from './hosts';
import { restartKubelet, showKubeletState } from './services';

/** The end of a repair: a host that kubeadm never finished with has no kubelet to restart. */
export function resume(machine: Machine, topology: Topology): FixStep[] {
  const { install } = topology;
  const wasTyped = machine.facts.on('kubeadmRun').length > 0;
  const wasCutShort = wasTyped && eventsOn(machine.facts, 'kubeadm-kubelet-silent').length > 0;
  if (wasCutShort && !machine.node)
    return [
      ...backUpIfMaster(machine, topology),
      ...resetKubeadm(
        machine.name,
        'Clear what the failed run left, then run the same kubeadm init or join again. This empties /etc/kubernetes and any etcd data on this host.',
      ),
    ];
  const hasRun = hasJoined(machine) ?? !wasTyped;
  return hasRun || install.profile.traits.isBundle
    ? [restartKubelet(machine, install, 'Restart the kubelet.')]
    : [{ text: 'Run the same kubeadm init or join again.', on: machine.name }];
}

export const staysUp = (machine: Machine, { install }: Topology): FixStep =>
  showKubeletState(machine, install, 'The kubelet is still active half a minute after it starts.');
