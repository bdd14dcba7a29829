import type { FirewallHook, FirewallRule, PacketTest } from '@/lib/evidence/facts';
import { contains, overlaps } from '@/lib/net/range';

/** A device by its name, or one of which is known only what it is not. */
export type Device = string | { isNot: (name: string) => boolean };

/** The first packet of a connection. What is left out is not known. */
export interface Packet {
  hook: FirewallHook;
  protocol: 'tcp' | 'udp' | 'ipip' | 'icmp';
  port?: number;
  /** An address, or the range that holds it. */
  source?: string;
  destination?: string;
  in?: Device;
  out?: Device;
}

export type Fit = 'yes' | 'no' | 'maybe';

const fitOf = (holds: boolean): Fit => (holds ? 'yes' : 'no');

/** kube-proxy's marks, which only Service traffic gets. */
const SERVICE_MARK = /^0x0*[248]000(?:\/|$)/;

const PING_TYPE = /^(?:0|8|128|129|255|any|echo-\w+)(?:\/|$)/;

function portFit(range: string, port: number | undefined): Fit {
  const [first = 0, last = first] = range.split('-').map(Number);
  return port === undefined ? 'no' : fitOf(first <= port && port <= last);
}

function addressFit(range: string, address: string | undefined): Fit {
  if (address === undefined) return range.includes(':') ? 'no' : 'maybe';
  if (contains(range, address)) return 'yes';
  return overlaps(range, address) ? 'maybe' : 'no';
}

function deviceFit(pattern: string, device: Device | undefined): Fit {
  const name = pattern.replace(/\*$/, '');
  if (typeof device === 'string') return fitOf(name === pattern ? device === name : device.startsWith(name));
  return device?.isNot(name) ? 'no' : 'maybe';
}

const FITS: Record<PacketTest['type'], (value: string, packet: Packet) => Fit> = {
  protocol: (value, { protocol }) => fitOf(value === protocol),
  // A ping is a request one way and a reply the other.
  icmpType: (value) => (PING_TYPE.test(value) ? 'maybe' : 'no'),
  rate: () => 'maybe',
  size: () => 'maybe',
  port: (value, { port }) => portFit(value, port),
  source: (value, { source }) => addressFit(value, source),
  destination: (value, { destination }) => addressFit(value, destination),
  in: (value, packet) => deviceFit(value, packet.in),
  out: (value, { out }) => deviceFit(value, out),
  state: (value, { hook }) => fitOf(value === 'new' || (value === 'local' && hook === 'input')),
  mark(value, { hook }) {
    if (hook === 'forward' && !SERVICE_MARK.test(value)) return 'maybe';
    return fitOf(/^(?:0x)?0+(?:\/|$)/.test(value));
  },
  opaque: () => 'maybe',
};

function testFit({ type, values, negated = false }: PacketTest, packet: Packet): Fit {
  const fits = values.map((value) => FITS[type](value, packet));
  if (fits.includes('yes')) return fitOf(!negated);
  return fits.length === 0 || fits.includes('maybe') ? 'maybe' : fitOf(negated);
}

export function ruleFit({ tests }: Pick<FirewallRule, 'tests'>, packet: Packet): Fit {
  const fits = tests.map((test) => testFit(test, packet));
  if (fits.includes('no')) return 'no';
  return fits.includes('maybe') ? 'maybe' : 'yes';
}
