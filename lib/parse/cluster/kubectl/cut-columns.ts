import { NodeDraft } from './node-draft';
import { PodDraft } from './pod-draft';
import { isObjectName, requestsIn } from './request';
import { wordsOf } from './table';
import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

const HEADINGS = /^(NAMESPACE|NAME|READY|STATUS|RESTARTS|AGE|ROLES|VERSION|IP|NODE|(IN|EX)TERNAL-IP)$/;

type Cells = Map<string, string>;

function readNode(name: string, cells: Cells, line: Line, found: Found): void {
  const draft = new NodeDraft(name);
  const state = /^(Ready|NotReady)\b/.exec(cells.get('STATUS') ?? '')?.[1];
  if (state) draft.conditions.push({ type: 'Ready', status: state === 'Ready' ? 'True' : 'False' });
  for (const [heading, value] of cells) draft.set(heading === 'VERSION' ? 'kubeletVersion' : heading, value);
  draft.lines.push(line);
  draft.report(found, false);
}

function readPod(name: string, cells: Cells, line: Line, found: Found, namespace?: string): void {
  const draft = new PodDraft();
  for (const [heading, value] of cells) draft.set(heading, value);
  const [up, all] = cells.get('READY')?.split('/') ?? [];
  const pod = draft.factFor(name, cells.get('NAMESPACE') ?? namespace);
  found.add('pod', { ...pod, ready: all ? up === all : undefined }, line);
}

/** What awk or cut left of a table. Only its header says which columns those are. */
export function readCutColumns(section: Section, found: Found): void {
  const [request] = requestsIn(section);
  const [header, ...lines] = found.unread.filter(({ text }) => text !== '');
  const headings = wordsOf(header?.text ?? '');
  if (!header || !headings.includes('NAME') || !headings.every((heading) => HEADINGS.test(heading))) return;
  const [kind] = request?.resources ?? [];
  if (kind !== 'node' && kind !== 'pod') return;
  found.use(header);
  for (const line of lines) {
    const words = wordsOf(line.text);
    const cells = new Map(headings.map((heading, at) => [heading, words[at] ?? '']));
    const name = cells.get('NAME') ?? '';
    if (words.length !== headings.length || !isObjectName(name)) return;
    (kind === 'node' ? readNode : readPod)(name, cells, line, found, request?.namespace);
  }
}
