import { MAX_FILE_BYTES, tooLarge } from './limits';
import { fewProblems } from './problems';
import { readText } from './read-text';
import { decodeText, plainText } from './text';
import type { Place } from './transcript/split';
import type { Evidence, Observation, SourcePart, SourceProblem, SourceState } from '@/lib/evidence/evidence';

const MOST_PARTS = 500;

const SNIFFED_BYTES = 512;

export const ACCEPTED =
  'Plumbline reads the output of kubectl, kubeadm, etcdctl, calicoctl, ip, ps and systemctl; logs; ' +
  'config files and Ansible inventories; reports from "plumbline collector"; and folders, .tar.gz and .zip of these. ' +
  'A good start is "kubectl get nodes,pods,daemonsets -A -o json".';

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

export const unrecognised = (
  name: string,
  what = 'holds nothing that Plumbline recognises',
): SourceProblem => ({
  code: 'unrecognised',
  message: `${name} ${what}.`,
  hint: ACCEPTED,
});

/** A log that was truncated or cut off by a crash has one run of zeros. A binary file has many. */
const isBinary = (bytes: Uint8Array) => decodeText(bytes.subarray(0, SNIFFED_BYTES)).split(/\0+/).length > 3;

const DUMPED_WITH_NODES = ['pod', 'program', 'daemonSet'];

/** Only Nodes say when a dump was made, and its other lists may stand in sections of their own. */
function dated(observations: Observation[]): Observation[] {
  const time = observations.find(({ kind, origin }) => kind === 'node' && origin.time)?.origin.time;
  if (!time) return observations;
  return observations.map((seen) =>
    seen.origin.time === null && DUMPED_WITH_NODES.includes(seen.kind)
      ? { ...seen, origin: { ...seen.origin, time } }
      : seen,
  );
}

/** Never throws. `name` becomes the source's id; the place's host owns whatever names no host itself. */
export function parseFile(name: string, bytes: Uint8Array, place: Place = { path: name }): Evidence {
  const failed = (problem: SourceProblem) => fileEvidence(name, 'failed', [problem]);
  if (bytes.length > MAX_FILE_BYTES) return failed(tooLarge(name));
  if (isBinary(bytes)) return failed(unrecognised(name, 'is neither text nor a gzip, tar or zip archive'));
  const content = plainText(decodeText(bytes));
  if (!/\S/.test(content)) return failed(unrecognised(name, 'is empty'));
  const { observations, problems, parts } = readText(content, name, place);
  const understood =
    observations.length > 0 || (problems.length === 0 && parts.some(({ formats }) => formats.length > 0));
  const causes = understood || problems.length > 0 ? fewProblems(problems) : [unrecognised(name)];
  const state = problems.length > 0 ? 'partial' : 'ok';
  return fileEvidence(
    name,
    understood ? state : 'failed',
    causes,
    dated(observations),
    parts.slice(0, MOST_PARTS),
  );
}
