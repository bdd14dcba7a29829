/** Makes a check of each cause that lib/knowledge/programs declares. */
import type { EventFact } from '@/lib/evidence/facts';
import { resume, staysUp } from '@/lib/fixes/kubelet';
import { showPods } from '@/lib/fixes/nodes';
import { nodeName, onEach, restartAgent } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { KNOWN_CAUSES, programOf } from '@/lib/knowledge/programs';
import { startFailure } from '@/lib/topology/kubelet-state';
import type { Machine } from '@/lib/topology/machines';
import { standingPodFailure } from '@/lib/topology/pod-failures';
import { quoteEvent } from '@/lib/topology/quote';
import { standing } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { who } from '@/lib/util/words';
import { machineCheck, type Fault, type Group, type Words } from './machine-check';

type Cause = (typeof KNOWN_CAUSES)[number];

type Said = Fault & Pick<EventFact, 'values'>;

function look({ id, until = [], breaks, byPlugin }: Cause, machine: Machine): Said | undefined {
  const event = byPlugin ? standingPodFailure(machine, id, ...until) : standing(machine.facts, id, until);
  if (!event || (breaks?.includes('kubelet') && !startFailure(machine, id))) return undefined;
  return { quotes: [quoteEvent(event)], values: event.values, kind: JSON.stringify(event.values) };
}

function usualConfirmation({ breaks, byPlugin }: Cause, machine: Machine, topology: Topology): FixStep {
  if (breaks?.includes('kubelet')) return staysUp(machine, topology);
  if (byPlugin) return showPods(machine, 'The waiting pods start by themselves.');
  return { text: 'The message is no longer logged.' };
}

function describe(cause: Cause, group: Group<Said>, topology: Topology): Words {
  const [{ machine, name, values }] = group;
  const where = {
    nodes: who(group),
    host: name,
    node: nodeName(name),
    resume: resume(machine, topology),
    restartCni: restartAgent(machine, topology),
  };
  // Each named group takes part in every match.
  const given = { ...values, ...where } as Parameters<NonNullable<Cause['fix']>>[0];
  const steps = cause.fix?.(given) ?? [{ text: cause.remedy, on: name }];
  return {
    severity: cause.severity ?? 'error',
    title: cause.says?.(given) ?? `${cause.title} on ${where.nodes}`,
    effect: cause.effect,
    fix: {
      steps: steps.some(({ on }) => on) ? onEach(group, () => steps) : steps,
      confirm: cause.confirm ?? usualConfirmation(cause, machine, topology),
    },
  };
}

export const KNOWN_CAUSE_CHECKS = KNOWN_CAUSES.map((cause) =>
  machineCheck({
    id: cause.id,
    family: cause.family,
    title: cause.title,
    explanation: cause.explanation,
    proof: `A log says "${cause.clue}".`,
    quietOn: [`"${cause.nearMiss}"`, 'The same line before a recovery'],
    remedy: cause.remedy,
    breaks: cause.breaks,
    look: (machine) => look(cause, machine),
    // It passes only where its program was heard.
    couldShow: ({ facts }) => facts.on('event').some(({ type }) => programOf(type) === programOf(cause.id)),
    needs: null,
    describe: (group, topology) => describe(cause, group, topology),
  }),
);
