import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { Flow } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { canonicalIp, contains, parseRange } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { pingOf, quoteProbe } from './symptoms';

type Capture = Known<'capture'>;

/** Packets that one host was seen to send, and that did not get in at the other. */
export interface Loss {
  flow: Flow;
  sender: Machine | undefined;
  receiver: Machine | undefined;
  /** `unanswered`: only the sender was watched, and nothing came back. */
  how: 'never-arrived' | 'rejected' | 'unanswered';
  quotes: Quote[];
}

const PROTOCOL_WORDS: [RegExp, Flow['protocol']][] = [
  [/^udp$/, 'udp'],
  [/^tcp$/, 'tcp'],
  [/^icmp6?$/, 'icmp'],
  [/^\\?(?:ipencap|ipip)$|^ip\[9\]/, 'ipip'],
];

/** Whether the capture would have shown these packets. */
function wouldShow({ filter = [], complete }: Capture, flow: Flow): boolean {
  const after = (key: RegExp) => filter.filter((_, at) => key.test(filter[at - 1] ?? ''));
  const protocols = [
    ...PROTOCOL_WORDS.flatMap(([word, protocol]) => (filter.some((one) => word.test(one)) ? protocol : [])),
    ...after(/^proto$/).flatMap((number) => (number === '4' ? 'ipip' : [])),
  ];
  const ranges = filter.filter((word) => parseRange(word));
  const isWanted = (range: string) =>
    [flow.from, flow.to].some((end) => canonicalIp(end) && contains(range, end));
  const ports = after(/^port$/);
  return (
    complete &&
    !filter.some((word) => /^(?:not|!|arp)$/.test(word)) &&
    (protocols.length === 0 || protocols.includes(flow.protocol)) &&
    (ports.length === 0 || ports.includes(String(flow.port))) &&
    (ranges.length === 0 || ranges.some(isWanted))
  );
}

export const quoteFlow = ({ origin }: Capture, { text, line }: Flow): Quote =>
  quoteHost({ ...origin, line }, text);

/** The captures on the wire between hosts, apart from those taken before a repair. */
export function wireCaptures({ facts }: Topology): Capture[] {
  const changes = [
    ...facts.all('firewallChange'),
    ...facts.all('securityGroup').filter(({ rules }) => rules.length === 0),
    ...facts.all('sourceCheck').filter(({ name }) => name === 'lifted'),
  ];
  return facts
    .all('capture')
    .filter(
      ({ device = '', origin }) =>
        !isVirtualDevice(device) && !changes.some((one) => isLater(one.origin, origin)),
    );
}

const shows = ({ flows }: Capture, protocol: Flow['protocol'], from: string, to: string) =>
  flows.find((flow) => flow.protocol === protocol && flow.from === from && flow.to === to);

/** `nextHop` is the address of the host that the packets go to, if that is known. */
function lossOf(
  topology: Topology,
  captures: Capture[],
  sent: Capture,
  flow: Flow,
  nextHop: string | undefined,
): Loss[] {
  const { machines } = topology;
  const sender = machines.named(sent.origin.host);
  const known = machines.find(nextHop ?? '');
  const ping = pingOf(topology, nextHop ?? '');
  if (known === sender || (ping && ping.result !== 'answered')) return [];
  // An address that no watched host is known by may be that of any whose own is not known.
  const isReceiver = (machine?: Machine) =>
    known?.host ? machine === known : machine !== sender && (machine?.addresses.length === 0 || !nextHop);
  const watched = captures.filter(
    (one) => isReceiver(machines.named(one.origin.host)) && wouldShow(one, flow),
  );
  const quotes = [quoteFlow(sent, flow), ...(ping ? [quoteProbe(ping)] : [])];
  const rejection = shows(sent, 'prohibited', nextHop ?? '', flow.from);
  if (rejection)
    return [
      { flow, sender, receiver: known, how: 'rejected', quotes: [...quotes, quoteFlow(sent, rejection)] },
    ];
  const isAnswered = shows(sent, flow.protocol, flow.to, flow.from);
  const [silent] = watched;
  if (!silent) return isAnswered ? [] : [{ flow, sender, receiver: known, how: 'unanswered', quotes }];
  if (watched.some((one) => shows(one, flow.protocol, flow.from, flow.to))) return [];
  // Where neither address is known, the flow that has an answer may be the incoming one.
  if (isAnswered && !known) return [];
  const receiver = machines.named(silent.origin.host);
  const absence = quoteHost(
    silent.origin,
    `tcpdump saw none of them on ${silent.device ?? 'its interface'}.`,
    'none',
  );
  return [{ flow, sender, receiver, how: 'never-arrived', quotes: [...quotes, absence] }];
}

const MOST_FLOWS = 20;

export function lossesOf(
  topology: Topology,
  isWanted: (flow: Flow) => boolean,
  nextHopOf: (flow: Flow, sender: Machine) => string | undefined = ({ to }) => to,
): Loss[] {
  const captures = wireCaptures(topology);
  const sent = captures.flatMap((capture) =>
    capture.flows.filter(isWanted).map((flow) => ({ capture, flow })),
  );
  return sent.slice(0, MOST_FLOWS).flatMap(({ capture, flow }) => {
    const sender = topology.machines.named(capture.origin.host);
    return lossOf(topology, captures, capture, flow, sender && nextHopOf(flow, sender));
  });
}
