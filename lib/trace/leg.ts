/** What the judges of single hops share. */
import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { Family } from '@/lib/net/range';
import { ENTRY_NAMES } from '@/lib/report/links';
import type { Entry } from '@/lib/topology/links/entries';
import type { Topology } from '@/lib/topology/topology';
import type { Place } from './ends';
import type { Hop } from './trace';

export interface End extends Place {
  /** The machine's name. */
  host: string;
  /** Absent when the end stands for a node's pods, or its address is not known. */
  address?: string;
  /** What its node gives pods their addresses from. */
  block?: string;
  /** Its machine's address on the network between the nodes. */
  underlay?: string;
}

/** One direction of a path. */
export interface Leg {
  topology: Topology;
  family: Family;
  sender: End;
  receiver: End;
  /** The packet follows the routes to the receiver's pods, not that to its node. */
  overPodNetwork: boolean;
}

export type Judgement = Omit<Hop, 'leg' | 'step' | 'node'>;

export const passes = (text: string, evidence: Quote[]): Judgement => ({ state: 'passes', text, evidence });

export const fails = (text: string, evidence: Quote[]): Judgement => ({ state: 'fails', text, evidence });

export const unknown = (text: string, needs: string, evidence: Quote[] = []): Judgement => ({
  state: 'unknown',
  text,
  evidence,
  needs,
});

/** The first that fails, or else the first that is unknown. */
export const worstOf = <T extends Pick<Hop, 'state'>>(judged: T[]): T | undefined =>
  judged.find(({ state }) => state === 'fails') ?? judged.find(({ state }) => state === 'unknown');

/** A hop that passes only if each of its parts does. */
export function allOf(parts: Judgement[], passing: string): Judgement {
  const evidence = parts.flatMap((part) => part.evidence);
  return worstOf(parts) ?? passes(passing, evidence);
}

export function judgeEntry(host: string, entry: Entry): Judgement {
  const { kind, expected, actual, matches, origin, command } = entry;
  const name = ENTRY_NAMES[kind];
  const evidence = origin
    ? [quoteHost(origin, `${name}: ${actual ?? 'not listed'}`, actual ?? undefined)]
    : [];
  if (matches) return passes(`${host} has the ${name} ${actual}.`, evidence);
  if (matches === undefined)
    return unknown(
      `It is not known whether ${host}'s ${name} is ${expected}.`,
      command,
      actual ? evidence : [],
    );
  if (actual === null) return fails(`${host} lacks the ${name} ${expected}.`, evidence);
  const effect = kind === 'mtu' ? 'Only full-size packets are lost: ' : '';
  return fails(`${effect}${host}'s ${name} is ${actual}, and should be ${expected}.`, evidence);
}
