import { isObjectName } from './request';
import { AGE, readTable, shortAge, withoutKind, type Table } from './table';
import type { NodeFact } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { rolesNamed } from '@/lib/parse/kubernetes/node';
import { isAtLeast } from '@/lib/util/version';

const STATUS = /^(Ready|NotReady|Unknown)(,\w+){0,2}$/;
const ROLES = /^(<none>|[a-z][\w.,-]*)$/;
const VERSION = /^v\d+\.\d+\.\d+/;

const addressesIn = (word: string): string[] | undefined => {
  const ip = canonicalIp(word);
  return ip ? [ip] : /^<(none|unknown)>$/.test(word) ? [] : undefined;
};

/** Before 1.11 there is no INTERNAL-IP. The OS image has spaces in it, and newer kernels an architecture after them. */
function wideColumns(words: string[], version: string): Partial<NodeFact> {
  const [first, second] = words.slice(0, 2).map(addressesIn);
  if (!first) return {};
  const runtimeAt = words.findIndex((word) => word.includes('://'));
  const system = words.slice(second ? 2 : 1, Math.max(runtimeAt, 0));
  const kernelAt = system.findLastIndex((word) => /^\d+\.\d+/.test(word));
  const runtime = words[runtimeAt];
  return {
    ...(!second && isAtLeast(version, '1.11') && { internalIps: first }),
    ...(second && { internalIps: first, externalIps: second }),
    ...(kernelAt > 0 && { os: system.slice(0, kernelAt).join(' '), kernel: system[kernelAt] }),
    runtime,
  };
}

function row([written = '', status = '', ...rest]: string[], announced: boolean): NodeFact | undefined {
  const name = withoutKind(written, /^(no|nodes?)$/);
  const roles = AGE.test(rest[0] ?? '') ? undefined : rest[0];
  const [age = '', version = '', ...wide] = rest.slice(roles === undefined ? 0 : 1);
  const hasVersion = VERSION.test(version);
  if (!isObjectName(name) || !STATUS.test(status) || !AGE.test(age) || !ROLES.test(roles ?? '<none>')) return;
  if (!hasVersion && !announced) return;
  const [state, ...marks] = status.split(',');
  return {
    name,
    ageSeconds: shortAge(age),
    // Before ROLES had a column, "master" was part of the status.
    roles: roles ? rolesNamed(roles.split(',')) : marks.includes('master') ? ['control-plane'] : undefined,
    unschedulable: marks.includes('SchedulingDisabled'),
    conditions:
      state === 'Unknown' ? undefined : [{ type: 'Ready', status: state === 'Ready' ? 'True' : 'False' }],
    kubeletVersion: hasVersion ? version : undefined,
    ...wideColumns(wide, version),
  };
}

const table: Table<'node'> = {
  kind: 'node',
  header: /^NAME\s+STATUS\s+(ROLES\s+AGE|AGE\s+VERSION)\b/,
  rowStart: /^\S+\s+(Ready|NotReady|Unknown)\b/,
  row,
};

export const getNodes: Format = {
  name: 'kubectl get nodes',
  read: (section, found) => void readTable(table, section, found),
};
