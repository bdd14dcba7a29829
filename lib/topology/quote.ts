import type { Origin } from '@/lib/evidence/evidence';
import type { HostFacts } from '@/lib/evidence/host-facts';
import { originOf, type Known } from '@/lib/evidence/known';
import type { EventFact, NodeCondition, NodeFact } from '@/lib/evidence/facts';
import type { Block } from '@/lib/topology/cni/pod-network';
import type { NodeMachine } from './machines';
import { conditionOf } from './node-status';
import type { RangeSetting } from './range-settings';
import { count } from '@/lib/util/words';
import type { Stated } from './kubelet';

export interface Quote {
  origin: Origin;
  /** The object that was read: "Node w1". */
  subject: string;
  text: string;
  /** The part of `text` that proves the point. */
  mark?: string;
  /** Of a logged message: why it may not stand, or null. */
  doubt?: EventFact['doubt'] | null;
}

/** A setting as "key: value", with the value marked. */
export const quoteValue = (origin: Origin, subject: string, key: string, value: string): Quote => ({
  origin,
  subject,
  text: `${key}: ${value}`,
  mark: value,
});

export const quoteNode = ({ node }: NodeMachine, field: keyof NodeFact, key: string, value: string): Quote =>
  quoteValue(originOf(node, field), `Node ${node.name}`, key, value);

export function quoteCondition(
  { node }: NodeMachine,
  { type, status, reason, message }: NodeCondition,
): Quote {
  const text = [`${type}=${status}`, reason, message].filter(Boolean).join('  ');
  return {
    origin: originOf(node, 'conditions'),
    subject: `Node ${node.name}`,
    text,
    mark: `${type}=${status}`,
  };
}

export const podName = ({ namespace, name }: Known<'pod'>): string =>
  namespace ? `${namespace}/${name}` : name;

export const quotePodIp = (pod: Known<'pod'>, ip: string): Quote =>
  quoteValue(originOf(pod, 'ips'), `Pod ${podName(pod)} on ${pod.node}`, 'IP', ip);

export const quoteRange = ({ origin, definedBy, cidr }: RangeSetting): Quote => ({
  origin,
  subject: definedBy,
  text: cidr,
  mark: cidr,
});

const BLOCK_FIELDS = {
  podCIDR: ['Node', 'spec.podCIDR'],
  lease: ['flannel lease of', 'subnet'],
  'IPAM block': ['Calico block of', 'spec.cidr'],
  host: ['flannel on', 'subnet'],
  CiliumNode: ['CiliumNode', 'spec.ipam.podCIDRs'],
  annotation: ['Node', 'annotated pod range'],
} as const;

export function quoteBlock({ origin, kind, holder, cidr }: Block): Quote {
  const [object, key] = BLOCK_FIELDS[kind];
  return quoteValue(origin, `${object} ${holder}`, key, cidr);
}

export function quoteReady(machine: NodeMachine): Quote[] {
  const ready = conditionOf(machine, 'Ready');
  return ready ? [quoteCondition(machine, ready)] : [];
}

/** Something that a host's own evidence shows. */
export const quoteHost = (origin: Origin, text: string, mark?: string): Quote => ({
  origin,
  subject: origin.host ?? '',
  text,
  mark,
});

export function quoteEvent({ origin, text, subject, count: times, doubt }: Known<'event'>): Quote {
  return {
    ...quoteHost(origin, times > 1 ? `${text}\n(${count(times, 'time')})` : text, subject),
    doubt: doubt ?? null,
  };
}

/** A program's last words on a host, if the evidence has them. */
export const quoteLogTail = (facts: HostFacts, program: string): Quote[] =>
  facts
    .on('logTail')
    .flatMap((tail) => (tail.program === program ? quoteHost(tail.origin, tail.lines.join('\n')) : []));

export const quoteStated = (label: string, { origin, value }: Stated): Quote =>
  quoteHost(origin, `${label}: ${value}`, value);

export const quoteRule = ({ origin, priority, from = 'all', table }: Known<'routingRule'>): Quote =>
  quoteHost(origin, `${priority}: from ${from} lookup ${table}`, table);
