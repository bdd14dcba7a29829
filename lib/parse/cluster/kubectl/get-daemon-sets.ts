import { isObjectName } from './request';
import { AGE, readTable, withoutKind, type Table } from './table';
import type { DaemonSetFact } from '@/lib/evidence/facts';
import type { Format } from '@/lib/parse/format';
import { withoutRegistry } from '@/lib/parse/kubernetes/container';

const isCount = (word: string) => /^\d{1,6}$/.test(word);

/** "a=b,c=d", or "<none>". */
export function selectorIn(text: string): Record<string, string> | undefined {
  if (text === '<none>') return {};
  const pairs = text.split(',').map((pair) => pair.split('='));
  return pairs.every(({ length }) => length === 2)
    ? Object.fromEntries(pairs.map(([key = '', value = '']) => [key, value]))
    : undefined;
}

function containersIn([names = '', images = '', selector = '']: string[]): DaemonSetFact['containers'] {
  if (!selector.includes('=')) return undefined;
  const pulled = images.split(',');
  return names.split(',').map((name, index) => ({ name, image: withoutRegistry(pulled[index] ?? '') }));
}

/** A ReplicaSet's row starts alike, and has no node selector. */
function row(words: string[]): DaemonSetFact | undefined {
  const at = words.findIndex((word, index) => index > 0 && isCount(word));
  const end = words.findIndex((word, index) => index > at && !isCount(word));
  const [desired, , ready] = words.slice(at, end).map(Number);
  const [selector = '', age = '', ...wide] = words.slice(end);
  const name = withoutKind(words[at - 1] ?? '', /^(ds|daemonsets?)(\.\w+)?$/);
  const namespace = words[at - 2];
  const nodeSelector = selectorIn(selector);
  if (!isObjectName(name) || !isObjectName(namespace ?? name) || !nodeSelector || !AGE.test(age)) return;
  return { name, namespace, desired, ready, nodeSelector, containers: containersIn(wide) };
}

const table: Table<'daemonSet'> = {
  kind: 'daemonSet',
  header: /^(NAMESPACE\s+)?NAME\s+DESIRED\s+CURRENT\s+READY\s+(UP-TO-DATE|NODE)/,
  rowStart: /^(\S+\s+){1,2}(\d+\s+){3}(\d|<none>|\S+=)/,
  row,
};

export const getDaemonSets: Format = {
  name: 'kubectl get daemonsets',
  read: (section, found) => void readTable(table, section, found),
};
