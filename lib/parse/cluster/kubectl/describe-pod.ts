import { containersOf } from './described-containers';
import { descriptionsIn, ownLines, type Description } from './description';
import { PodDraft } from './pod-draft';
import type { PodFact } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';
import { ApiObject } from '@/lib/parse/kubernetes/api-object';
import { readProgram } from '@/lib/parse/kubernetes/program';
import type { Section } from '@/lib/parse/transcript/section';
import { sum } from '@/lib/util/collections';

const MARK = /^\s*(Node:\s+[\w.-]+\/[\d.:a-f]*$|QoS Class:)/;

/** The pod's own condition, or else that of each container shown. */
function readinessOf(fields: Description['fields']): boolean | undefined {
  const condition = fields.map(({ value }) => /^Ready\s+(True|False)$/.exec(value)?.[1]).find(Boolean);
  if (condition) return condition === 'True';
  const mainAt = fields.findIndex(({ heading }) => heading === 'Containers');
  const containers =
    mainAt < 0
      ? []
      : fields.slice(mainAt).filter(({ heading, isHeading }) => isHeading && heading === 'Ready');
  return containers.length > 0 ? containers.every(({ value }) => value === 'True') : undefined;
}

function progressOf({ fields, filtered }: Description): Partial<PodFact> {
  const waitingAt = fields.findIndex(
    ({ heading, value }, index) =>
      heading === 'Reason' && value !== 'PodInitializing' && fields[index - 1]?.value === 'Waiting',
  );
  const mainAt = fields.findIndex(({ heading }) => heading === 'Containers');
  const reason = fields[waitingAt]?.value;
  const counts = fields.filter(
    ({ heading, isHeading, value }) => isHeading && heading === 'Restart Count' && /^\d+$/.test(value),
  );
  return {
    ready: readinessOf(fields),
    stuckOn: reason && waitingAt < mainAt ? `Init:${reason}` : reason,
    restarts: filtered || counts.length === 0 ? undefined : sum(counts.map(({ value }) => Number(value))),
  };
}

function programIn({ fields, filtered, value }: Description, pod: PodFact) {
  // The volumes come after the last argument.
  if (filtered || value('Volumes') === undefined) return undefined;
  const object = new ApiObject('Pod', {
    metadata: { name: pod.name },
    spec: { containers: containersOf(fields) },
  });
  return readProgram(object, pod, value('Controlled By')?.startsWith('Node/') ?? false);
}

const SCHEDULED =
  /\sSuccessfully assigned (?<namespace>[a-z\d-]{1,63})\/(?<name>[a-z\d.-]{1,253}) to (?<node>[a-z\d][a-z\d.-]{0,252})$/;

/** The scheduler's event places a pod whose other events name no node. */
function readScheduling(section: Section, found: Found): void {
  if (!section.raw.includes('Successfully assigned') || !section.raw.includes('Warning')) return;
  for (const {
    groups: { name, namespace, node },
    line,
  } of matching(section.lines, SCHEDULED))
    if (name) found.add('pod', { name, namespace, node }, line);
}

export const describePod: Format = {
  name: 'kubectl describe pod',
  read(section, found) {
    readScheduling(section, found);
    for (const description of descriptionsIn(section, found, 'pod', MARK)) {
      const { name, namespace, fields } = description;
      const end = fields.findIndex(({ heading }) => heading.endsWith('Containers'));
      const draft = new PodDraft();
      const stating = fields
        .slice(0, end < 0 ? undefined : end)
        .filter(
          ({ heading, isHeading, value }) => isHeading && (heading === 'Name' || draft.set(heading, value)),
        )
        .map(({ line }) => line);
      if (stating.length === 0) continue;
      const pod = { ...draft.factFor(name, namespace), ...progressOf(description) };
      const program = programIn(description, pod);
      found.add('pod', pod, stating);
      if (program) found.add('program', program, stating);
      found.use(ownLines(description));
    }
  },
};
