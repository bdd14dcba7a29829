import { NodeDraft } from './node-draft';
import { PodDraft } from './pod-draft';
import { isObjectName, onlyName, requestFor, type Request, type Resource } from './request';
import { canonicalCidr } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

interface Pair {
  key: string;
  value: string;
  line: Line;
}

const PAIR = /^(?:- )?"?([\w./-]+)"?:\s+(\S.*)$/;
const LONGEST_LINE = 4000;

function unquote(written: string): string {
  const value = written.replace(/,$/, '');
  if (/^'.*'$/.test(value)) return value.slice(1, -1);
  return /^".*"$/.test(value) ? value.slice(1, -1).replace(/\\(.)/g, '$1') : value;
}

function pairsIn(lines: Line[]): Pair[] {
  return lines.flatMap((line) => {
    const text = line.text.slice(0, LONGEST_LINE).trim();
    const [, key, value = ''] = PAIR.exec(text) ?? [];
    const range = canonicalCidr(text.replace(/^- /, ''));
    if (range) return { key: 'podCIDRs', value: range, line };
    // Braces are those of managedFields, or open a part that the filter cut.
    return key && !/^[{[][}\]]?,?$/.test(value) ? { key, value: unquote(value), line } : [];
  });
}

/** kubectl sorts keys, so a Node's annotations come before its name, and the rest after. */
function splitByNode(pairs: Pair[]): Pair[][] {
  const depthOf = ({ line }: Pair) => line.text.search(/\w/);
  const first = pairs.find(({ key }) => key === 'name');
  const nodes: Pair[][] = [[]];
  let isNamed = false;
  for (const pair of pairs) {
    const isName = pair.key === 'name' && first !== undefined && depthOf(pair) === depthOf(first);
    if (isNamed && (isName || pair.key.includes('/') || pair.key === 'creationTimestamp')) {
      nodes.push([]);
      isNamed = false;
    }
    isNamed ||= isName;
    if (isName || pair.key !== 'name') nodes.at(-1)?.push(pair);
  }
  return nodes;
}

function readNode(pairs: Pair[], name: string | undefined, found: Found): void {
  const draft = new NodeDraft(name);
  pairs.forEach(({ key, value, line }, index) => {
    const next = pairs[index + 1];
    if (key === 'name' && isObjectName(value)) draft.name ??= value;
    // Only a taint has a `key`.
    else if (key === 'key' && value.includes('/')) draft.set('taints', value);
    else if (key.includes('/')) draft.annotations.set(key, value);
    else if (!draft.set(key === 'address' && next?.key === 'type' ? next.value : key, value)) return;
    draft.lines.push(line);
  });
  draft.report(found, false);
}

function filteredRequest(section: Section, resource: Resource): Request | undefined {
  const request = section.filtered ? requestFor(section, resource) : undefined;
  return /^(yaml|json)$/.test(request?.output ?? '') && request?.resources.length === 1 ? request : undefined;
}

function readNodes(request: Request, found: Found): void {
  const pairs = pairsIn(found.unread);
  const name = onlyName(request);
  for (const own of name ? [pairs] : splitByNode(pairs)) readNode(own, name, found);
}

function readPod(request: Request, found: Found): void {
  const name = onlyName(request);
  const draft = new PodDraft();
  // A condition has a `status` too.
  const stating = pairsIn(found.unread).filter(({ key, value }) => key !== 'status' && draft.set(key, value));
  const lines = stating.map(({ line }) => line);
  if (name && lines.length > 0) found.add('pod', draft.factFor(name, request.namespace), lines);
}

export const filteredObject: Format = {
  name: 'kubectl get -o yaml, filtered',
  read(section, found) {
    const [nodes, pod] = [filteredRequest(section, 'node'), filteredRequest(section, 'pod')];
    if (nodes) readNodes(nodes, found);
    else if (pod) readPod(pod, found);
  },
};
