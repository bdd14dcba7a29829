import { readCutColumns } from './cut-columns';
import { itemsIn, NodeDraft } from './node-draft';
import { PodDraft } from './pod-draft';
import { isObjectName, onlyName, requestsIn, type Request } from './request';
import { wordsOf } from './table';
import { allowedFlags, CNI_AGENT_FLAGS, flagEntries } from '@/lib/parse/flags';
import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

type Cells = [key: string, value: string][];

const FIELD = /\.(?:metadata|spec|status)(?:\.\w+){1,2}/g;

/** The fields of a jq filter or a Go template that only prints some of each item. */
function fieldsIn(script: string): string[] {
  const rest = script.replace(/\.items(\[\])?/, '').replace(FIELD, '');
  return script.includes('.items') && !/\.[\w["]|select|\bif\b|index/.test(rest)
    ? (script.match(FIELD) ?? [])
    : [];
}

/** The paths that custom-columns, or a template of one line for each object, print. */
function pathsIn(output: string, { commands }: Section): string[] {
  const jq = commands[0]?.pipes.find(([program]) => program === 'jq');
  if (jq ?? /^(go-)?template=/.test(output)) return fieldsIn(jq?.join(' ') ?? output);
  const [, form, spec = ''] = /^(custom-columns|jsonpath)=(.*)$/s.exec(output) ?? [];
  if (form === 'custom-columns')
    return spec.split(',').map((column) => column.slice(column.indexOf(':') + 1));
  const steps = [...spec.matchAll(/\{([^{}]*)\}/g)].map(([, step = '']) => step.trim());
  const paths = steps.filter((step) => /^[.$@]/.test(step));
  const isFlat = steps.filter((step) => step.startsWith('range')).length <= 1;
  return isFlat && !paths.some((path) => path.includes('items[')) ? paths : [];
}

/** The name under which a draft knows what a path selects. */
function keyOf(written: string): string {
  const path = written.replace(/[\\{}]/g, '');
  const annotation = /annotations(?:\.|\[['"]?)([\w./-]+)/.exec(path)?.[1];
  if (annotation) return annotation;
  if (/^\W*metadata\.name$/.test(path)) return 'name';
  if (/taints\[\*?\]\.key$/.test(path)) return 'taints';
  if (/addresses\[.*\]\.address$/.test(path))
    return /==\W*(\w+)/.exec(path)?.[1] ?? (path.includes('[0]') ? 'InternalIP' : '');
  if (/conditions\[.*\bReady\b.*\]\.status$/.test(path)) return 'ready';
  return /^\W*(?:metadata|spec|status)(?:\.nodeInfo)?\.(\w+)(?:\[\*\](?:\.ip)?)?$/.exec(path)?.[1] ?? '';
}

/** A jsonpath prints nothing for a field that is missing, so only the last can be told to be. */
function cellsOf({ text }: Line, keys: string[], isJsonPath: boolean): Cells | undefined {
  const splits = [
    // The values of a flat object, as `jq -c` prints one.
    (text.startsWith('{"') && text.match(/(?<=":)(?:"[^"]{0,300}"|\[[^\]]{0,2000}\]|\w{1,20})/g)) || [],
    wordsOf(text.replace('<no value>', '<none>')),
    text.trim().split('\t'),
    text.trim().split(/ {2,}/),
    // A list of Go maps has spaces of its own.
    text.match(/\[map\[.{0,2000}?\]\]|\S+/g) ?? [],
  ];
  const short = isJsonPath && keys.length === 2 && keys[0] === 'name' ? [[...wordsOf(text), '<none>']] : [];
  const values = [...splits, ...short].find(({ length }) => length === keys.length);
  return values?.map((value, index) => [
    keys[index] ?? '',
    value
      .trim()
      .replace(/^"|"$/g, '')
      .replace(/^null$/, '<none>'),
  ]);
}

function readNode(name: string, cells: Cells, line: Line, found: Found): boolean {
  const draft = new NodeDraft(name);
  const fits = cells.every(([key, value]) => {
    if (key.includes('/')) draft.annotations.set(key, value === '<none>' ? '' : value);
    else if (key === 'ready' && /^(True|False|Unknown)$/.test(value))
      draft.conditions.push({ type: 'Ready', status: value });
    else return draft.set(key, value) || !key.startsWith('podCIDR');
    return true;
  });
  if (fits) draft.lines.push(line);
  draft.report(found, false);
  return fits;
}

function readPod(name: string, cells: Cells, line: Line, found: Found, { namespace }: Request): boolean {
  const draft = new PodDraft();
  const fits = cells.every(([key, value]) => draft.set(key, value) || !key.startsWith('podIP'));
  if (fits) found.add('pod', draft.factFor(name, namespace), line);
  return fits;
}

/** The rows are the first lines of the output: nothing else tells a short one from prose. */
function readRows(kind: 'node' | 'pod', request: Request, paths: string[], found: Found): void {
  const keys = paths.map(keyOf);
  const isJsonPath = !request.output?.startsWith('custom-columns');
  const lines = found.unread;
  let rows = 0;
  for (const line of lines.slice(
    Math.max(
      0,
      lines.findIndex(({ text }) => text !== ''),
    ),
  )) {
    const heading = request.output?.split(/[=:]/)[1];
    if (rows === 0 && !isJsonPath && wordsOf(line.text)[0] === heading) {
      found.use(line);
      continue;
    }
    const cells = line.text === '' ? undefined : cellsOf(line, keys, isJsonPath);
    const name = cells?.find(([key]) => key === 'name')?.[1] ?? (rows === 0 ? onlyName(request) : undefined);
    const read = kind === 'node' ? readNode : readPod;
    if (!cells || !name || !isObjectName(name) || !read(name, cells, line, found, request)) {
      // A row that cannot be read leaves the listing short.
      if (isObjectName(wordsOf(line.text)[0] ?? '')) return;
      break;
    }
    rows++;
  }
  if (rows > 0 && !request.narrowed) found.whole(kind, kind === 'pod' ? request.namespace : undefined);
}

function readArguments(request: Request, found: Found): void {
  const name = onlyName(request);
  const line = found.unread.find(({ text }) => /^\s*\["?-/.test(text));
  if (!name || !line) return;
  const flags = allowedFlags(flagEntries(itemsIn(line.text.replace(/\][^\]]*$/, ''))), CNI_AGENT_FLAGS);
  found.add('daemonSet', { name, namespace: request.namespace, flags }, line);
}

export const chosenColumns: Format = {
  name: 'kubectl get with custom-columns or jsonpath',
  read(section, found) {
    const [request, other] = requestsIn(section);
    const paths = pathsIn(request?.output ?? '', section);
    if (!request || other || request.resources.length > 1) return;
    const isRearranged = section.commands.some(({ pipes }) =>
      pipes.some(([program = '']) => /^(awk|cut|tr|sed)$/.test(program)),
    );
    if (isRearranged) return readCutColumns(section, found);
    if (paths.length === 0) return;
    const [kind] = request.resources;
    if (kind === 'node' || kind === 'pod') readRows(kind, request, paths, found);
    else if (kind === 'daemonSet' && paths.length === 1 && paths[0]?.endsWith('.args'))
      readArguments(request, found);
  },
};
