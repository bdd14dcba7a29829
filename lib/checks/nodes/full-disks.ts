import { quoteCondition, quoteEvent, quoteHost, quoteNode, type Quote } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { isLater, isSince } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';
import { standing } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import type { Fault } from '@/lib/checks/machine-check';

export interface FullDisk extends Fault {
  mount?: string;
  lacksInodes: boolean;
}

const FOLDERS = ['kubelet', 'containerd', 'containers', 'docker', 'etcd', 'rancher'].map(
  (name) => `/var/lib/${name}`,
);
const TAINT = 'node.kubernetes.io/disk-pressure';
/** The kubelet evicts above 90 percent of space and 95 of inodes; k3s and RKE2 above 95 of either. */
const [EVICTS_ABOVE, FULL_FROM] = [90, 96];
/** Below this, not even the stricter limit for images is near. */
const ROOMY_BELOW = 85;

/** The filesystems under the folders of the kubelet, the runtime and etcd. */
function clusterDisks(disks: Known<'disk'>[]): Known<'disk'>[] {
  const deepestFirst = disks.toSorted((a, b) => b.mount.length - a.mount.length);
  const under = (folder: string) =>
    disks.find(({ holds }) => holds === folder) ??
    deepestFirst.find(({ mount }) => `${folder}/`.startsWith(mount.replace(/\/?$/, '/')));
  return unique(FOLDERS.flatMap((folder) => under(folder) ?? []));
}

function reportedBy(machine: Machine, { machines }: Topology): Quote[] {
  const asNode = machines.nodeNamed(machine.name);
  const condition = conditionOf(machine, 'DiskPressure');
  if (asNode && condition) return condition.status === 'True' ? [quoteCondition(asNode, condition)] : [];
  return asNode?.node.taints?.some(({ key }) => key === TAINT)
    ? [quoteNode(asNode, 'taints', 'spec.taints', TAINT)]
    : [];
}

function loggedOn(machine: Machine, disks: Known<'disk'>[]): Quote[] {
  const isCalm = conditionOf(machine, 'DiskPressure')?.status === 'False';
  const events = [
    standing(machine.facts, ['disk-write-failed'], ['join-completed', 'kubeadm-initialised']),
    standing(machine.facts, ['disk-pressure'], ['disk-pressure-ended']),
  ];
  return events.flatMap((event) => {
    if (!event) return [];
    const hasRoom = ({ origin, usedPercent = 100, inodesUsedPercent = 0 }: Known<'disk'>) =>
      isSince(origin, event.origin) && Math.max(usedPercent, inodesUsedPercent) < ROOMY_BELOW;
    const isCalmSince = isCalm && event.type === 'disk-pressure' && !isLater(event.origin, machine.origin);
    return isCalmSince || (disks.length > 0 && disks.every(hasRoom)) ? [] : quoteEvent(event);
  });
}

export function fullDiskOn(machine: Machine, topology: Topology): FullDisk | undefined {
  const disks = clusterDisks(machine.facts.on('disk'));
  const said = [...reportedBy(machine, topology), ...loggedOn(machine, disks)];
  const isLenient =
    topology.install.profile.traits.evictsLate || conditionOf(machine, 'DiskPressure')?.status === 'False';
  const limit = said.length > 0 ? ROOMY_BELOW : isLenient ? FULL_FROM : EVICTS_ABOVE + 1;
  const full = disks.filter(
    ({ usedPercent = 0, inodesUsedPercent = 0 }) => usedPercent >= limit || inodesUsedPercent >= FULL_FROM,
  );
  if (said.length + full.length === 0) return undefined;
  const shown = full.map(({ origin, mount, usedPercent = 0, inodesUsedPercent = 0 }) => {
    const use = usedPercent >= limit ? `${usedPercent}% of its space` : `${inodesUsedPercent}% of its inodes`;
    return quoteHost(origin, `${mount}: ${use} is used`, use);
  });
  const [first] = full;
  return {
    quotes: [...shown, ...said],
    mount: first?.mount,
    lacksInodes: first !== undefined && (first.usedPercent ?? 0) < limit,
  };
}
