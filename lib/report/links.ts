import type { Finding, LinkEffect } from '@/lib/checks/finding';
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

interface Effect extends Omit<LinkEffect, 'nodes' | 'peers'> {
  finding: string;
  nodes: Set<string>;
  peers: Set<string> | 'all';
}

// A map asks about many links of one report.
const effectsByFindings = new WeakMap<Finding[], Effect[]>();

function effectsOf(findings: Finding[]): Effect[] {
  const effects =
    effectsByFindings.get(findings) ??
    findings.flatMap(({ id, links, muted }) =>
      links.map(({ nodes, peers, state, reason }): Effect => ({
        // A mute takes the alarm away, but it does not make the two ends agree.
        state: muted ? 'unknown' : state,
        reason: muted ? `${reason} (muted)` : reason,
        finding: id,
        nodes: new Set(nodes),
        peers: peers === 'all' ? peers : new Set(peers),
      })),
    );
  effectsByFindings.set(findings, effects);
  return effects;
}

const reaches = ({ nodes, peers }: Effect, from: ReportNode, to: ReportNode) =>
  nodes.has(from.name) && (peers === 'all' ? to.overlay !== null || nodes.has(to.name) : peers.has(to.name));

function compareEnds(a: ReportNode, b: ReportNode): Pick<Link, 'state' | 'reason'> {
  const unseen = [a, b].find((end) => !end.overlay?.endpoint);
  if (unseen) return { state: 'unknown', reason: `${unseen.name}'s tunnel endpoint is not known` };
  const notUp = [a, b].find(({ status }) => status === 'not-ready' || status === 'starting');
  if (notUp) return { state: 'unknown', reason: `${notUp.name} is not ready` };
  return {
    state: 'agrees',
    reason: `both ends' settings match: ${a.overlay?.endpoint} and ${b.overlay?.endpoint}`,
  };
}

/** Links are derived from their ends and from findings, never stored. Null when these two have none. */
export function linkBetween(report: Pick<Report, 'findings'>, a: ReportNode, b: ReportNode): Link | null {
  if (a.name === b.name) return null;
  const effects = effectsOf(report.findings).filter(
    (effect) => reaches(effect, a, b) || reaches(effect, b, a),
  );
  const effect = effects.find(({ state }) => state === 'broken') ?? effects[0];
  if (effect) return { state: effect.state, reason: effect.reason, finding: effect.finding };
  return a.overlay && b.overlay ? { ...compareEnds(a, b), finding: null } : null;
}
