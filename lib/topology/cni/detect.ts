import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { CNIS } from '@/lib/knowledge/cnis';
import { conditionOf } from '@/lib/topology/node-status';
import { groupBy, sum } from '@/lib/util/collections';
import { cniOfAgent, daemonSetsOf } from './agents';
import { withPolicy } from './canal';
import { builtIntoK3s } from './flannel';
import { cniAtWork, cniConfigured } from './host-marks';
import type { NetworkInput } from './pod-network';
import { readerOf, READERS } from './readers';

const onlyEnforcesPolicy = (agent: Known<'daemonSet'>, facts: FactIndex) =>
  readerOf(cniOfAgent(agent)).onlyEnforcesPolicy?.(agent, facts);

/** The DaemonSets that provide a pod network, by CNI. */
export function deployedNetworks(facts: FactIndex): Map<string, Known<'daemonSet'>[]> {
  return groupBy(daemonSetsOf(facts), (agent) =>
    onlyEnforcesPolicy(agent, facts) ? null : cniOfAgent(agent),
  );
}

function fromDaemonSets(facts: FactIndex): string | undefined {
  const reach = (agents: Known<'daemonSet'>[]) =>
    sum(agents.map(({ ready = 0, desired = 0 }) => ready + desired));
  const [widest] = [...deployedNetworks(facts)].toSorted(([, a], [, b]) => reach(b) - reach(a));
  const policies = daemonSetsOf(facts).filter((agent) => onlyEnforcesPolicy(agent, facts));
  return withPolicy(widest?.[0], policies.map(cniOfAgent), facts);
}

function fromConditions({ machines }: NetworkInput): string | undefined {
  return machines.nodes
    .flatMap((machine) => conditionOf(machine, 'NetworkUnavailable') ?? [])
    .map(
      ({ reason = '', message }) =>
        CNIS.find(({ conditionMessage }) => conditionMessage && message?.startsWith(conditionMessage)) ??
        CNIS.find(({ conditionReasons }) => conditionReasons?.includes(reason)),
    )
    .map((cni) => cni?.id)
    .find(Boolean);
}

const ask = (question: 'byNodeMarks' | 'byConfiguration', input: NetworkInput) =>
  [...READERS.values()].map((reader) => reader[question]?.(input)).find(Boolean);

/** What is deployed counts before the marks that an earlier CNI may have left behind. */
export function detectCni(input: NetworkInput): string {
  return (
    fromDaemonSets(input.facts) ??
    builtIntoK3s(input.facts) ??
    ask('byNodeMarks', input) ??
    fromConditions(input) ??
    input.machines.nodes.find(({ node }) => node.ownRanges)?.node.ownRanges?.cni ??
    cniAtWork(input.facts) ??
    ask('byConfiguration', input) ??
    input.facts.one('setup')?.cni ??
    cniConfigured(input.facts) ??
    'unknown'
  );
}
