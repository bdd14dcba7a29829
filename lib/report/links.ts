import { LinkEffects, reaches, type Effect, type End } from '@/lib/checks/link-effects';
import type { Difference, Measurement, ProbeOutcome } from '@/lib/topology/links/link-evidence';
import { pairKey } from '@/lib/topology/links/measure-outcomes';
import { groupBy, isPresent, only, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { OUTCOME_WORDS } from './probe-words';
import type { Report, ReportNode } from './report';

export interface Link {
  /** `agrees`: both ends' settings match, and no more is proved. `measured`: probes show that it carries pods' packets. */
  state: 'measured' | 'agrees' | 'broken' | 'unknown';
  reason: string;
  /** Of a broken link that loses packets one way only. */
  lost?: { from: string; to: string };
  /** The id of the finding that decides its state. */
  finding: string | null;
}

export type LinkSources = Pick<Report, 'findings' | 'links'>;

type Judged = Pick<Link, 'state' | 'reason'>;

// A map asks about many links of one report.
export const effectsOf = memoise((findings: Report['findings']) => new LinkEffects(findings));

const indexOf = memoise(({ measurements, differences, stale }: NonNullable<Report['links']>) => ({
  measurements: new Map(measurements.map((one) => [pairKey(one.from, one.to), one])),
  differences: groupBy(differences, ({ host, peer }) => pairKey(host, peer ?? '')),
  stale: new Set(stale),
}));

export const measurementOf = ({ links }: LinkSources, from: string, to: string): Measurement | undefined =>
  links && indexOf(links).measurements.get(pairKey(from, to));

const endOf = ({ name, overlay }: ReportNode): End => ({ name, isAttached: overlay !== null });

/** Every rule and entry that breaks the link must point the same way. Failed pings point nowhere. */
function lostWay(broken: Effect[], a: End, b: End): Link['lost'] {
  const receivers = broken
    .filter(({ finding, direction }) => direction ?? !finding.symptom)
    .map((effect) => {
      const [own, peer] = reaches(effect, a, b) ? [a, b] : [b, a];
      if (!effect.direction || reaches(effect, peer, own)) return undefined;
      return effect.direction === 'inbound' ? own : peer;
    });
  const to = only(unique(receivers));
  return to && { from: (to === a ? b : a).name, to: to.name };
}

function byFindings({ findings }: LinkSources, a: End, b: End): Link | undefined {
  const effects = effectsOf(findings).between(a, b);
  // A mute takes the alarm away, but it does not make the two ends agree.
  const broken = effects.filter(({ state, finding }) => state === 'broken' && !finding.muted);
  const effect = broken[0] ?? effects[0];
  if (!effect) return undefined;
  const { finding, reason } = effect;
  const lost = lostWay(broken, a, b);
  return {
    state: broken.length > 0 ? 'broken' : 'unknown',
    reason: finding.muted ? `${reason} (muted)` : reason,
    ...(lost && { lost }),
    finding: finding.id,
  };
}

/** The best first. */
const PARTLY_PROVED: ProbeOutcome[] = ['forwarding-unproved', 'full-size-untried', 'underlay-only'];

export const ENTRY_NAMES = {
  route: 'route',
  neighbour: 'neighbour entry',
  fdb: 'FDB entry',
  port: 'port',
  mtu: 'MTU',
};

const describeDifference = ({ host, peer, kind, actual }: Difference): string =>
  `${host}'s ${ENTRY_NAMES[kind]}${peer ? ` for ${peer}` : ''} is ${actual === null ? 'missing' : 'not as expected'}`;

function differenceBetween({ links }: LinkSources, a: string, b: string): Difference | undefined {
  const keys = [pairKey(a, b), pairKey(b, a), pairKey(a, ''), pairKey(b, '')];
  return links && keys.flatMap((key) => indexOf(links).differences.get(key) ?? [])[0];
}

/** Why the two ends cannot be said to agree. */
function doubtAbout(report: LinkSources, a: ReportNode, b: ReportNode): string | undefined {
  const notUp = [a, b].find(({ status }) => status === 'not-ready' || status === 'starting');
  const unseen = [a, b].find((end) => !end.overlay?.endpoint);
  const stale = [a, b].find(({ name }) => report.links && indexOf(report.links).stale.has(name));
  const difference = differenceBetween(report, a.name, b.name);
  if (unseen) return `${unseen.name}'s tunnel endpoint is not known`;
  if (notUp) return `${notUp.name} is not ready`;
  if (stale) return `${stale.name}'s report is stale`;
  return difference && describeDifference(difference);
}

function byEnds(report: LinkSources, a: ReportNode, b: ReportNode, outcomes: ProbeOutcome[]): Judged {
  if (outcomes.includes('passed')) return { state: 'measured', reason: OUTCOME_WORDS.passed.meaning };
  const doubt = doubtAbout(report, a, b);
  if (doubt) return { state: 'unknown', reason: doubt };
  const partly = PARTLY_PROVED.find((outcome) => outcomes.includes(outcome));
  if (partly) return { state: 'agrees', reason: OUTCOME_WORDS[partly].meaning };
  if (outcomes[0]) return { state: 'unknown', reason: OUTCOME_WORDS[outcomes[0]].meaning };
  return {
    state: 'agrees',
    reason: `both ends' settings match: ${a.overlay?.endpoint} and ${b.overlay?.endpoint}`,
  };
}

/**
 * Links are derived from findings, probes and their ends, never stored. Null when these two have none.
 * A finding counts before a ping, which never leaves the hosts for their pods.
 */
export function linkBetween(report: LinkSources, a: ReportNode, b: ReportNode): Link | null {
  if (a.name === b.name || a.oneOf || b.oneOf) return null;
  const found = byFindings(report, endOf(a), endOf(b));
  if (found) return found;
  const outcomes = [measurementOf(report, a.name, b.name), measurementOf(report, b.name, a.name)]
    .filter(isPresent)
    .map(({ outcome }) => outcome);
  const isLinked = outcomes.length > 0 || (a.overlay !== null && b.overlay !== null);
  return isLinked ? { ...byEnds(report, a, b, outcomes), finding: null } : null;
}
