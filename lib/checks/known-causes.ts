/** Makes a check of each cause that lib/knowledge/programs declares. */
import type { Known } from '@/lib/evidence/known';
import { KNOWN_CAUSES, programOf } from '@/lib/knowledge/programs';
import type { Machine } from '@/lib/topology/machines';
import { standing } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { needs, NOT_APPLICABLE, type Check, type Problem } from './check';
import { sandboxFailures } from './cni/failures';
import { GET } from './commands';
import { nodeName, onEach, restartKubelet } from './fixes/services';
import { describedHosts } from './hosts';
import { startFailure } from './nodes/kubelet-state';
import { quoteEvent } from './quote';

type Cause = (typeof KNOWN_CAUSES)[number];

interface Said {
  machine: Machine;
  event: Known<'event'>;
}

function stillSaid({ id, until, breaks, byPlugin }: Cause, topology: Topology): Said[] {
  if (byPlugin)
    return sandboxFailures(topology, (type) => type === id).filter(({ event }) =>
      standing(topology.facts.host(event.origin.host ?? ''), id, until),
    );
  return describedHosts(topology).flatMap((machine) => {
    const event = standing(machine.facts, id, until);
    const isOver = event && breaks.includes('kubelet') && !startFailure(machine, id);
    return event && !isOver ? { machine, event } : [];
  });
}

function describe(cause: Cause, group: NonEmpty<Said>, { install }: Topology): Problem {
  const [{ machine, event }] = group;
  const nodes = unique(group.map((said) => said.machine));
  const where = {
    nodes: who(nodes),
    host: machine.name,
    node: nodeName(machine.name),
    restartKubelet: onEach(nodes, (first) => [restartKubelet(first, install, 'Restart the kubelet.')]),
  };
  return {
    severity: cause.severity,
    nodes,
    evidence: group.map((said) => quoteEvent(said.event)),
    ...cause.finding({ ...event.values, ...where } as Parameters<Cause['finding']>[0]),
  };
}

const checkOf = (cause: Cause): Check => ({
  id: cause.id,
  family: cause.family,
  title: cause.title,
  explanation: cause.explanation,
  proof: `A log says "${cause.clue}".`,
  quietOn: [cause.quietOn, 'The same line before a recovery'],
  remedy: cause.remedy,
  breaks: cause.breaks,
  run(topology) {
    const alike = groupBy(stillSaid(cause, topology), ({ event }) => JSON.stringify(event.values ?? {}));
    if (alike.size > 0) return [...alike.values()].map((group) => describe(cause, group, topology));
    if (describedHosts(topology).length === 0)
      return cause.byPlugin ? NOT_APPLICABLE : needs(GET.hostReports);
    // It passes only where its program was heard.
    const program = programOf(cause.id);
    return topology.facts.all('event').some(({ type }) => programOf(type) === program) ? [] : NOT_APPLICABLE;
  },
});

export const KNOWN_CAUSE_CHECKS = KNOWN_CAUSES.map(checkOf);
