import type { InterfaceAddress, LinkFact } from '@/lib/evidence/facts';
import type { Found } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';

export interface ListedLink {
  fact: LinkFact;
  lines: Line[];
}

/** Gathers what the lines of a listing say about each interface. */
export class LinkListing {
  readonly #links = new Map<string, ListedLink>();

  get isEmpty(): boolean {
    return this.#links.size === 0;
  }

  /** Every host has a loopback interface, so a listing without it was trimmed. */
  get seemsWhole(): boolean {
    return this.#links.has('lo');
  }

  link(name: string, line: Line): ListedLink {
    const link = this.#links.get(name) ?? { fact: { name }, lines: [] };
    link.lines.push(line);
    this.#links.set(name, link);
    return link;
  }

  /** `showsAddresses`: an interface under which the listing shows none has none. */
  report(found: Found, showsAddresses: boolean): void {
    for (const { fact, lines } of this.#links.values())
      found.add('link', showsAddresses ? { addresses: [], ...fact } : fact, lines);
  }
}

export function addAddresses({ fact }: ListedLink, addresses: InterfaceAddress[]): void {
  for (const address of addresses) (fact.addresses ??= []).push(address);
}

/** Switched on, with a carrier: what `ip -br` calls UP or UNKNOWN. */
export const isUp = (flags: readonly string[]): boolean =>
  flags.includes('UP') && !flags.includes('NO-CARRIER');
