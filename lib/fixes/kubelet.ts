import type { FixStep, Fix } from '@/lib/knowledge/fix';
import { resetKubeadm } from '@/lib/knowledge/installers/kubeadm';
import { eventsOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import type { NonEmpty } from '@/lib/util/collections';
import { backUpIfMaster } from './hosts';
import { restartKubelet, showKubeletState, onEach } from './services';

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

/** Steps on the host for what kept a kubelet from starting, and then its start. */
export const repairKubelet = <T extends { name: string; machine: Machine }>(
  group: NonEmpty<T>,
  topology: Topology,
  steps: (fault: T) => FixStep[],
): Fix => ({
  steps: onEach(group, (fault) => [
    ...steps(fault).map((step) => ({ ...step, on: fault.name })),
    ...resume(fault.machine, topology),
  ]),
  confirm: staysUp(group[0].machine, topology),
});
