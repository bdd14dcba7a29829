import type { Format } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { interfaceAddresses, ipOf, macOf } from './addresses';
import { deviceAsked, ipCall, listsAll } from './ip-command';
import { hasLine, integerOf, wordAfter, wordsOf } from './lines';
import { addAddresses, isUp, LinkListing, type ListedLink } from './link-listing';

const NAME = String.raw`(?<name>[\w.-]{1,32})(?:@[\w.-]{1,32})?`;
const HEADER = new RegExp(String.raw`^(?:\d+:\s+)?${NAME}:\s+<(?<flags>[A-Z_,-]*)>(?<rest>.*)`);
const ONE_LINE_ADDRESS = new RegExp(String.raw`^\d+:\s+${NAME}\s+(?<rest>inet6?\s.*)`);
const BRIEF = new RegExp(
  String.raw`^${NAME}\s+(?<state>UP|DOWN|UNKNOWN|LOWERLAYERDOWN|DORMANT)(?<rest>\s.*|$)`,
);
const ADDRESS = /^inet6?\s+[\da-f.:]+(?:\/\d+\s|\s+peer\s)/;
const DETAIL =
  /^(?:link\/\w|valid_lft |altname |alias |[RT]X: |(?:vxlan|veth|bridge|bridge_slave|bond|bond_slave|vlan|ipip|tun|dummy|wireguard|geneve|macvlan)(?: [a-z]|$))/;
const ADDRESS_FLAG = /^(?:global|host|link|dynamic|secondary|noprefixroute|deprecated|\d+)$/;

function readVxlan({ fact }: ListedLink, words: string[]): void {
  fact.vxlan = {
    vni: integerOf(wordAfter(words, 'id')),
    local: ipOf(wordAfter(words, 'local')),
    device: wordAfter(words, 'dev'),
    port: integerOf(wordAfter(words, 'dstport')),
  };
}

function readDetail(link: ListedLink, words: string[]): void {
  if (words[0] === 'link/ether') link.fact.mac ??= macOf(words[1]);
  if (words[0] === 'vxlan' && words.includes('id')) readVxlan(link, words);
}

/** An IPv4 line ends in its interface, which is all that is left of it after grep. */
function labelOf(words: string[]): string | undefined {
  const label = words.at(-1) ?? '';
  const hasLabel = words[0] === 'inet' && words.slice(0, -2).includes('scope') && !ADDRESS_FLAG.test(label);
  return hasLabel ? label.split(':')[0] : undefined;
}

class Reader {
  readonly listing = new LinkListing();
  #current: ListedLink | undefined;

  /** `device`: the one that was asked for, whose header a filter may have dropped. */
  constructor(
    private readonly isAsked: boolean,
    private readonly device?: string,
  ) {}

  read(line: Line): void {
    const text = line.text.trimStart();
    if (text === '') return;
    const { name, flags, rest = '' } = (HEADER.exec(text) ?? ONE_LINE_ADDRESS.exec(text))?.groups ?? {};
    if (!name && this.device && this.listing.isEmpty && DETAIL.test(text))
      this.#current = this.listing.link(this.device, line);
    if (name) this.#header(this.listing.link(name, line), flags, rest);
    else if (ADDRESS.test(text)) this.#address(line, wordsOf(text));
    else if (this.#current && DETAIL.test(text)) {
      this.#current.lines.push(line);
      readDetail(this.#current, wordsOf(text));
    } else if (!this.#brief(line, text) && text === line.text) this.#current = undefined;
  }

  /** With -o, backslashes stand for the line ends. */
  #header(link: ListedLink, flags: string | undefined, rest: string): void {
    const [words = [], ...details] = rest.split('\\').map(wordsOf);
    this.#current = link;
    if (flags === undefined) return addAddresses(link, interfaceAddresses(words[1] ?? ''));
    link.fact.up = isUp(flags.split(','));
    link.fact.mtu = integerOf(wordAfter(words, 'mtu'));
    link.fact.master = wordAfter(words, 'master');
    for (const detail of details) readDetail(link, detail);
  }

  #address(line: Line, words: string[]): void {
    const label = labelOf(words);
    if (label && label !== this.#current?.fact.name) this.#current = this.listing.link(label, line);
    else this.#current?.lines.push(line);
    if (this.#current) addAddresses(this.#current, interfaceAddresses(words[1] ?? ''));
  }

  #brief(line: Line, text: string): boolean {
    const { name, state = '', rest = '' } = BRIEF.exec(text)?.groups ?? {};
    const words = wordsOf(rest.replace(/ metric \d+/g, ''));
    const fits = words.every((word) => /^(?:[\da-f.:]{2,}(?:\/\d+)?|<[A-Z_,-]*>|peer)$/.test(word));
    const isTelling = /[/<]/.test(rest) || this.isAsked || !this.listing.isEmpty;
    if (!name || !fits || !isTelling) return false;
    const link = this.listing.link(name, line);
    link.fact.up = /^(UP|UNKNOWN)$/.test(state);
    link.fact.mac = name === 'lo' ? undefined : macOf(words[0]);
    addAddresses(link, words.filter((word) => word.includes('/')).flatMap(interfaceAddresses));
    return true;
  }
}

export const ipAddr: Format = {
  name: 'ip addr',
  read(section, found) {
    const [addresses, links] = [ipCall(section, 'address'), ipCall(section, 'link')];
    const lines = found.unread;
    const reader = new Reader((addresses ?? links) !== undefined, deviceAsked(addresses ?? links));
    for (const line of lines) reader.read(line);
    if (reader.listing.isEmpty) return;
    const showsAddresses = addresses ? addresses.family !== 6 : hasLine(lines, ADDRESS);
    reader.listing.report(found, showsAddresses && !section.filtered);
    // Asked for one family, or for a line for each address, it leaves out interfaces that have none.
    const skipsSome =
      addresses?.family !== undefined || addresses?.options.some((word) => word.startsWith('-o'));
    const isAskedForAll = listsAll(links) || (listsAll(addresses) && !skipsSome);
    if (isAskedForAll && reader.listing.seemsWhole) found.whole('link');
  },
};
