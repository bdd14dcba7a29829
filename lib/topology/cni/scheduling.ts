import type { DaemonSetFact, LabelRequirement, NodeFact, Taint, Toleration } from '@/lib/evidence/facts';

/** The DaemonSet controller adds these to every pod that it makes. */
const BUILT_IN: Toleration[] = [
  ...['not-ready', 'unreachable'].map((key) => ({ key, effect: 'NoExecute' })),
  ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable', 'network-unavailable'].map(
    (key) => ({ key, effect: 'NoSchedule' }),
  ),
].map(({ key, effect }) => ({ key: `node.kubernetes.io/${key}`, operator: 'Exists', effect }));

function tolerates({ key, effect, operator, value = '' }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}

export function untoleratedTaint({ tolerations }: DaemonSetFact, node: NodeFact): Taint | undefined {
  if (!tolerations) return undefined;
  return node.taints?.find(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' && ![...BUILT_IN, ...tolerations].some((t) => tolerates(t, taint)),
  );
}

function meets({ key, operator, values }: LabelRequirement, node: NodeFact): boolean {
  const value = key === 'metadata.name' ? node.name : node.labels?.[key];
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    default:
      return operator === 'Gt' ? Number(value) > Number(values[0]) : Number(value) < Number(values[0]);
  }
}

export function selects({ nodeSelector = {}, affinity = [] }: DaemonSetFact, node: NodeFact): boolean {
  if (!node.labels) return true;
  return (
    Object.entries(nodeSelector).every(([key, value]) => node.labels?.[key] === value) &&
    (affinity.length === 0 || affinity.some((term) => term.every((requirement) => meets(requirement, node))))
  );
}
