import { fewProblems } from './problems';
import { decodeText } from './text';
import type { Evidence, Observation, SourceProblem, SourceState } from '@/lib/evidence/evidence';
import { parseDump } from '@/lib/parse/kubernetes/dump';
import { formatBytes } from '@/lib/util/words';

export const MAX_FILE_BYTES = 256 * 2 ** 20;

export const DUMP_HINT = 'Save some with "kubectl get nodes,pods,daemonsets -A -o json".';

export function fileEvidence(
  name: string,
  state: SourceState['state'],
  problems: SourceProblem[],
  observations: Observation[] = [],
): Evidence {
  const readAt = observations[0]?.origin.time ?? null;
  return { sources: [{ id: name, kind: 'file', label: name, state, readAt, problems }], observations };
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

/** Never throws. `name` becomes the source's id. */
export function parseFile(name: string, bytes: Uint8Array): Evidence {
  if (bytes.length > MAX_FILE_BYTES) return fileEvidence(name, 'failed', [tooLarge(name)]);
  const content = decodeText(bytes);
  const parsed = parseDump(content, { source: name, locator: name });
  if (!parsed) return fileEvidence(name, 'failed', [unrecognised(name, content)]);
  const { problems } = parsed;
  const observations = parsed.observations.filter(({ whole, facts }) => whole || facts.length > 0);
  if (problems.length === 0) return fileEvidence(name, 'ok', [], observations);
  return fileEvidence(
    name,
    observations.length > 0 ? 'partial' : 'failed',
    fewProblems(problems),
    observations,
  );
}
