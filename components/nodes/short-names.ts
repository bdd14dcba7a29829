import { canonicalIp } from '@/lib/net/range';
import { groupBy } from '@/lib/util/collections';

export const LONGEST_LABEL = 26;

const withoutDomain = (name: string): string => (canonicalIp(name) ? name : name.replace(/\..*/, ''));

/** Generated names differ at their ends, so the middle gives way. */
function squeeze(name: string): string {
  if (name.length <= LONGEST_LABEL) return name;
  const head = Math.floor(LONGEST_LABEL / 3);
  return `${name.slice(0, head)}…${name.slice(head + 1 - LONGEST_LABEL)}`;
}

/** A label for each name, for tight spaces. The domain is dropped unless it alone tells two apart. */
export function shortNames(machines: readonly { name: string }[]): Map<string, string> {
  const labels = new Map<string, string>();
  for (const [host, namesakes] of groupBy(machines, ({ name }) => withoutDomain(name))) {
    for (const { name } of namesakes) labels.set(name, squeeze(namesakes.length > 1 ? name : host));
  }
  return labels;
}
