import { readAgentLog } from '@/lib/fixes/services';
import { podName, quoteNode, quoteValue, type Quote } from '@/lib/topology/quote';
import type { Taint } from '@/lib/evidence/facts';
import { originOf, type Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { isMaster, type Machine, type NodeMachine } from '@/lib/topology/machines';
import { conditionOf, lacksCniConfig, networkedPods } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import type { NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { count } from '@/lib/util/words';
import { selects, untoleratedTaint } from './scheduling';

export const CRASHED = /CrashLoop|Error/;

type Agent = Known<'daemonSet'>;

/** Why the agent is not running on one node. */
export interface Absence {
  name: string;
  machine: Machine;
  /** Completes "flannel …", with NODES where the nodes are named. */
  what: string;
  quote: Quote;
  step: FixStep;
  /** The reason is in the DaemonSet, so the host has nothing to add. */
  namesCause?: boolean;
}

export function failing(pod: Known<'pod'>, machine: Machine, topology: Topology) {
  const state = [pod.stuckOn ?? pod.phase ?? 'not ready', pod.restarts && count(pod.restarts, 'restart')]
    .filter(Boolean)
    .join(', ');
  const neverStarted = /Image|Creat|Pending/.test(pod.stuckOn ?? pod.phase ?? '');
  const describe = {
    text: 'Read why its pod does not start.',
    command: sh`kubectl -n ${pod.namespace ?? 'kube-system'} describe pod ${pod.name}`,
  };
  return {
    what: CRASHED.test(pod.stuckOn ?? '') ? 'keeps crashing on NODES' : 'is not ready on NODES',
    quote: quoteValue(originOf(pod, 'ready'), `Pod ${podName(pod)} on ${machine.name}`, 'not ready', state),
    step: neverStarted ? describe : readAgentLog(machine, topology),
  };
}

function keptOffByTaint(
  { namespace = 'kube-system', name, tolerations = [] }: Agent,
  machine: NodeMachine,
  taint: Taint,
) {
  const label = `${taint.key}:${taint.effect}`;
  const toleration = { key: taint.key, operator: 'Exists' };
  const path = '/spec/template/spec/tolerations';
  const patch =
    tolerations.length > 0 ? { path: `${path}/-`, value: toleration } : { path, value: [toleration] };
  return {
    what: `is kept off NODES by the taint ${label}`,
    namesCause: true,
    quote: quoteNode(machine, 'taints', 'spec.taints', label),
    step: {
      text: 'Let its DaemonSet tolerate that taint. This restarts its pods one by one.',
      command: sh`kubectl -n ${namespace} patch daemonset ${name} --type=json -p ${JSON.stringify([{ op: 'add', ...patch }])}`,
    },
  };
}

export function missing(agents: NonEmpty<Agent>, machine: NodeMachine) {
  const agent = agents.find((candidate) => selects(candidate, machine.node));
  const needsNetwork = conditionOf(machine, 'Ready')?.status === 'False' || networkedPods(machine).length > 0;
  if (isMaster(machine) && !needsNetwork && !agent?.tolerations) return undefined;
  const taint = agent && untoleratedTaint(agent, machine.node);
  if (agent && taint)
    return needsNetwork || !isMaster(machine) ? keptOffByTaint(agent, machine, taint) : undefined;
  // A node that no DaemonSet selects, such as a Windows one, may get its network another way.
  if (!agent && !lacksCniConfig(machine)) return undefined;
  const { namespace = 'kube-system', name, origin } = agent ?? agents[0];
  // Its tolerations were not seen, but a taint of the operator's own is the usual reason.
  const suspect =
    agent &&
    !agent.tolerations &&
    machine.node.taints?.find(({ key }) => !key.startsWith('node.kubernetes.io/'));
  const absent = suspect
    ? `has no pod on NODES, probably kept off by the taint ${suspect.key}`
    : 'has no pod on NODES';
  return {
    what: agent ? absent : 'does not select NODES',
    namesCause: !agent || !!suspect,
    quote: quoteValue(
      origin,
      `DaemonSet ${namespace ? `${namespace}/` : ''}${name}`,
      `pod on ${machine.name}`,
      'none',
    ),
    step: {
      text: agent
        ? `Read the DaemonSet's tolerations and events for why.${suspect ? ` If it does not tolerate ${suspect.key}, add a toleration.` : ''}`
        : `Compare its node selector and affinity with ${machine.name}'s labels.`,
      command: sh`kubectl -n ${namespace} describe daemonset ${name}`,
    },
  };
}
