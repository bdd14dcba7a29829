import type { Family } from '@/lib/net/range';
import type { Section } from '@/lib/parse/transcript/section';

export interface IpCall {
  options: string[];
  family?: Family;
  /** The words after `show`, which narrow the listing. */
  selectors: string[];
}

const LIST_VERB = /^(s|sh|sho|show|l|ls|lst|list)$/;
const familyIn = (options: string[]) => (options.includes('-6') ? 6 : options.includes('-4') ? 4 : undefined);

/** The section's call of `ip` for one object. Any prefix names an object, but `r` is route and not rule. */
export function ipCall(
  section: Section,
  object: 'address' | 'link' | 'route' | 'rule' | 'neighbour',
): IpCall | undefined {
  for (const { program, args } of section.commands) {
    const at = args.findIndex((word) => !word.startsWith('-'));
    const [named, ...rest] = args.slice(at);
    if (program !== 'ip' || at < 0 || !named) continue;
    if (!object.startsWith(named.replace('neighbor', 'neighbour')) || (object === 'rule' && named === 'r'))
      continue;
    const options = args.slice(0, at);
    return {
      options,
      family: familyIn(options),
      selectors: rest.slice(LIST_VERB.test(rest[0] ?? '') ? 1 : 0),
    };
  }
  return undefined;
}

export const listsAll = (call: IpCall | undefined): boolean => call?.selectors.length === 0;

/** The one device that a listing of links or addresses was narrowed to. */
export function deviceAsked(call: IpCall | undefined): string | undefined {
  const [device, more] = call?.selectors.filter((word) => word !== 'dev') ?? [];
  return more || device === 'up' ? undefined : device;
}
