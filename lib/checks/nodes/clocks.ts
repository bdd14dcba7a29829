import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf } from '@/lib/evidence/known';
import { eventsOn, isLater } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';

export interface Clock {
  name: string;
  /** In milliseconds. */
  time: number;
  synchronised?: boolean;
  origin: Origin;
}

/** Enough for commands typed one after another on several hosts. */
export const TOLERANCE_MS = 2 * 60_000;
/** No paste was gathered over longer than this. */
const LONGEST_SITTING_MS = 30 * 86_400_000;
/** A prompt, and the one line of `date` beneath it, perhaps with an empty one. */
const ADJACENT_LINES = 3;

function statedClock(facts: FactIndex, name: string): Clock | undefined {
  const [host] = facts.on(name, 'host');
  if (!host?.clock) return undefined;
  return {
    name,
    time: Date.parse(host.clock),
    synchronised: host.clockSynchronised,
    origin: originOf(host, 'clock'),
  };
}

/** The host's own time: from `date`, or else from a certificate error that states it. */
export function clockOf(facts: FactIndex, name: string): Clock | undefined {
  const [event] = eventsOn(facts, name, 'x509-expired');
  const logged = event?.values?.clock;
  return (
    statedClock(facts, name) ??
    (logged ? { name, time: Date.parse(logged), origin: event.origin } : undefined)
  );
}

/** The clocks that agree with the median one, preferring those that NTP keeps. */
function referenceAmong(clocks: Clock[]): Clock[] {
  const kept = clocks.filter(({ synchronised }) => synchronised);
  const trusted = kept.length > 0 ? kept : clocks.filter(({ synchronised }) => synchronised !== false);
  const middle = trusted.toSorted((a, b) => a.time - b.time)[Math.floor(trusted.length / 2)];
  const agreeing = trusted.filter(({ time }) => middle && Math.abs(time - middle.time) <= TOLERANCE_MS);
  return kept.length > 0 || agreeing.length > Math.max(1, clocks.length / 2) ? agreeing : [];
}

/** Whether the gap cannot come from its output having been taken at another time. */
function isRealGap(clock: Clock, peers: Clock[], gap: number): boolean {
  const beside = peers.filter(({ origin }) => origin.source === clock.origin.source && origin.time === null);
  if (clock.synchronised === false && (beside.length > 0 || peers.length > 1)) return true;
  const isAdjacent = ({ origin }: Clock) =>
    Math.abs((origin.line ?? 0) - (clock.origin.line ?? 0)) <= ADJACENT_LINES;
  const runsBackwards = ({ origin }: Clock) =>
    gap < 0 ? isLater(clock.origin, origin) : isLater(origin, clock.origin);
  return beside.some((peer) => isAdjacent(peer) || runsBackwards(peer) || Math.abs(gap) > LONGEST_SITTING_MS);
}

export interface Outlier {
  clock: Clock;
  peer: Clock;
}

/** The hosts whose clocks are far from the others'. One that NTP keeps is never among them. */
export function outliers({ facts, machines }: Topology): Map<string, Outlier> {
  const clocks = machines.all.flatMap(({ name }) => statedClock(facts, name) ?? []);
  const peers = referenceAmong(clocks).slice(0, 10);
  const [peer] = peers;
  if (!peer) return new Map();
  const odd = clocks.filter((clock) => {
    const gap = clock.time - peer.time;
    return !clock.synchronised && Math.abs(gap) > 2 * TOLERANCE_MS && isRealGap(clock, peers, gap);
  });
  return new Map(odd.map((clock) => [clock.name, { clock, peer }]));
}
