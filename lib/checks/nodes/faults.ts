import type { Outcome, Problem } from '@/lib/checks/check';
import type { Quote } from '@/lib/checks/finding';
import { backUpIfMaster } from '@/lib/checks/fixes/hosts';
import { restartKubelet, showKubeletState } from '@/lib/checks/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteHost } from '@/lib/checks/quote';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { FixStep } from '@/lib/knowledge/fix';
import { resetKubeadm } from '@/lib/knowledge/installers/kubeadm';
import { eventsOn } from '@/lib/topology/host';
import type { Stated } from '@/lib/topology/kubelet';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';

/** What one machine shows of a fault. */
export interface Fault {
  quotes: Quote[];
  /** The evidence is strong, and stops short of proof. */
  likely?: boolean;
  /** Faults of different kinds need different words or fixes. */
  kind?: string;
}

export type OnMachine<T> = T & { name: string; machine: Machine };

/** Looks at each machine, and makes one problem of all those that have the same kind of fault. */
export function findFaults<T extends Fault>(
  topology: Topology,
  faultOn: (machine: Machine, topology: Topology) => T | undefined,
  describe: (group: NonEmpty<OnMachine<T>>, topology: Topology) => Omit<Problem, 'nodes' | 'evidence'>,
  couldShow: (machine: Machine) => unknown,
): Outcome {
  const { all } = topology.machines;
  const faults = all.flatMap((machine) => {
    const fault = faultOn(machine, topology);
    return fault ? [{ ...fault, name: machine.name, machine }] : [];
  });
  // Evidence without a host most likely tells of one of those that are named.
  const named = faults.filter(({ name }) => name !== UNNAMED_HOST);
  const problems = [...groupBy(named.length > 0 ? named : faults, ({ kind = '' }) => kind).values()].map(
    (alike) => {
      // The steps name the first machine, and one proof is enough for those that look the same.
      const group = alike.sort((a, b) => Number(a.likely ?? false) - Number(b.likely ?? false));
      const { settle, ...problem } = describe(group, topology);
      return {
        ...problem,
        settle: group[0].likely ? settle : undefined,
        nodes: group,
        evidence: group.flatMap(({ quotes }) => quotes),
      };
    },
  );
  return unlessUnseen(problems, all.some(couldShow));
}

export const quoteStated = (label: string, { origin, value }: Stated): Quote =>
  quoteHost(origin, `${label}: ${value}`, value);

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
