import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { canonicalIp } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { hasLine, hasOption, integerOf, matching, nonEmpty, wordsOf } from './lines';

const STORE = /\/cni\/networks\/([\w.*-]{1,64})/;
const ELLIPSIS = /^[[(<]?(?:\.{3}|…|snip)/;
const DESCRIBED_PODS = /^Non-terminated Pods:\s+\((?<count>\d{1,6}) in total\)/;

const stagesOf = ({ program, args, pipes }: Command) => [[program, ...args], ...pipes];

const counts = ([program, ...args]: string[]) =>
  program === 'wc' || (/grep$/.test(program ?? '') && args.some((word) => /^-[a-zA-Z]{0,3}c/.test(word)));

function readListing(section: Section, found: Found, network: string): void {
  const isAddress = (word: string) => !word.includes(':') && canonicalIp(word.replace(/.*\//, ''));
  const addressesOn = ({ text }: Line) => wordsOf(text).filter(isAddress);
  const lines = section.lines.filter((line) => addressesOn(line).length > 0);
  if (lines.length === 0 || section.filtered || hasLine(section.lines, ELLIPSIS)) return;
  found.add('reservations', { network, count: lines.flatMap(addressesOn).length }, lines);
}

/** The node whose pods a counting command counts. Each pod of a bridge has one veth device. */
function countedNode(command: Command, { host = UNNAMED_HOST }: Section): string | undefined {
  const words = stagesOf(command).flat().join(' ');
  if (command.program !== 'kubectl')
    return /^crictl pods|^docker ps.*(?:pause|POD)|^(?:ip|ifconfig|bridge|brctl) .*(?:veth|cni0)/.test(words)
      ? host
      : undefined;
  if (!/ get (?:po|pods?) /.test(words) || !hasOption(command, 'A', '--all-namespaces')) return undefined;
  if (/ContainerCreating|Pending/.test(words)) return undefined;
  return (/spec\.nodeName==?([\w.-]+)/.exec(words) ?? /grep (?:-\w+ )?([a-z\d][\w.-]*)/.exec(words))?.[1];
}

function readDescribedCount(section: Section, found: Found): void {
  const [described, other] = matching(section.lines, DESCRIBED_PODS);
  if (!described || other) return;
  const named =
    /^Name: +(\S+)/m.exec(section.raw) ?? /describe (?:no|nodes?)[ /]([\w.-]+)/.exec(section.typed ?? '');
  if (named?.[1])
    found.add('podCount', { node: named[1], count: Number(described.groups.count) }, described.line);
}

/** What host-local has reserved, and how many pods there are to hold it. */
export const reservations: Format = {
  name: 'address and pod counts',
  read(section, found) {
    if (section.raw.includes('Non-terminated Pods:')) readDescribedCount(section, found);
    const [command, other] = section.commands;
    if (!command || other) return;
    const lists = command.program === 'ls' || command.program === 'find';
    const network = lists ? STORE.exec(command.args.join(' '))?.[1] : undefined;
    if (!command.pipes.some(counts)) return network ? readListing(section, found, network) : undefined;
    const [line] = nonEmpty(section.lines);
    const count = integerOf(line?.text.trim());
    if (!line || count === undefined) return;
    const node = countedNode(command, section);
    if (network) found.add('reservations', { network, count }, line);
    else if (node) found.add('podCount', { node, count }, line);
  },
};
