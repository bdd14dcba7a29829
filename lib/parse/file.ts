import { fewProblems } from './problems';
import { readText } from './read-text';
import { decodeText, plainText } from './text';
import type { Evidence, Observation, SourcePart, SourceProblem, SourceState } from '@/lib/evidence/evidence';
import { formatBytes } from '@/lib/util/words';

export const MAX_FILE_BYTES = 256 * 2 ** 20;

const MOST_PARTS = 500;

export const DUMP_HINT = 'Save some with "kubectl get nodes,pods,daemonsets -A -o json".';

export function fileEvidence(
  name: string,
  state: SourceState['state'],
  problems: SourceProblem[],
  observations: Observation[] = [],
  parts?: SourcePart[],
): Evidence {
  const readAt = observations[0]?.origin.time ?? null;
  return { sources: [{ id: name, kind: 'file', label: name, state, readAt, problems, parts }], observations };
}

export const tooLarge = (name: string): SourceProblem => ({
  code: 'too-large',
  message: `${name} is larger than the limit of ${formatBytes(MAX_FILE_BYTES)} for one file.`,
  hint: 'Dump one namespace to a file, or let Plumbline read the cluster itself.',
});

function unrecognised(name: string, content: string): SourceProblem {
  const what = content.trim() === '' ? 'is empty' : 'holds no Kubernetes objects that Plumbline reads';
  return { code: 'unrecognised', message: `${name} ${what}.`, hint: DUMP_HINT };
}

/** Never throws. `name` becomes the source's id; `host` owns whatever names no host itself. */
export function parseFile(name: string, bytes: Uint8Array, host?: string): Evidence {
  if (bytes.length > MAX_FILE_BYTES) return fileEvidence(name, 'failed', [tooLarge(name)]);
  const content = plainText(decodeText(bytes));
  const { observations, problems, parts } = readText(content, name, { host, path: name });
  const understood =
    observations.length > 0 || (problems.length === 0 && parts.some(({ formats }) => formats.length > 0));
  const causes = understood || problems.length > 0 ? fewProblems(problems) : [unrecognised(name, content)];
  const state = problems.length > 0 ? 'partial' : 'ok';
  return fileEvidence(name, understood ? state : 'failed', causes, observations, parts.slice(0, MOST_PARTS));
}
