import type { Format } from '@/lib/parse/format';
import { interfaceAddresses, macOf, maskLength } from './addresses';
import { integerOf, operandsOf } from './lines';
import { addAddresses, LinkListing, type ListedLink } from './link-listing';

/** An alias, as in eth0:1, is another address of its interface. */
const HEADER = /^([\w.-]{1,32})(?::\w{1,15})?(?::\s+flags=\d+<|\s+Link encap:)/;
const DETAIL =
  /^(?:inet6? |ether |loop |unspec |tunnel |[RT]X |collisions:|Interrupt:|device |[A-Z ]{2,80}MTU:)/;

function addressIn(text: string): string | undefined {
  const [, ipv4] = /^inet (?:addr:)?([\d.]+)\s/.exec(text) ?? [];
  if (ipv4) return `${ipv4}/${maskLength(/(?:netmask |Mask:)([\d.]+)/.exec(text)?.[1])}`;
  const [, ipv6, length] = /^inet6 (?:addr: ?)?([\da-f:]+)(?:\/|\s+prefixlen )(\d+)/.exec(text) ?? [];
  return ipv6 && `${ipv6}/${length}`;
}

function readFields(link: ListedLink, text: string): void {
  const { fact } = link;
  const [, flags, mtu] = /<([A-Z,]*)>\s+mtu (\d+)/.exec(text) ?? /^([A-Z ]{2,80})MTU:(\d+)/.exec(text) ?? [];
  if (flags !== undefined) {
    fact.up = /\bUP\b/.test(flags) && flags.includes('RUNNING');
    fact.mtu = integerOf(mtu);
  }
  fact.mac ??= macOf(/(?:^ether|HWaddr) (\S+)/.exec(text)?.[1]);
  const address = addressIn(text);
  if (address) addAddresses(link, interfaceAddresses(address));
}

export const ifconfig: Format = {
  name: 'ifconfig',
  read(section, found) {
    const command = section.command('ifconfig');
    const [asked] = command ? operandsOf(command) : [];
    const listing = new LinkListing();
    let current: ListedLink | undefined;
    for (const line of found.unread) {
      const text = line.text.trimStart();
      // A filter may have dropped the header of the one interface that was asked for.
      const name = HEADER.exec(text)?.[1] ?? (listing.isEmpty && DETAIL.test(text) ? asked : undefined);
      if (name) current = listing.link(name, line);
      else if (current && DETAIL.test(text)) current.lines.push(line);
      else if (text !== '') current = undefined;
      if (current) readFields(current, text);
    }
    if (listing.isEmpty) return;
    listing.report(found, !section.filtered);
    // Without -a, it leaves out the interfaces that are down.
    if (command?.args.includes('-a') && !asked && listing.seemsWhole) found.whole('link');
  },
};
