import { linkBetween, type Link } from '@/lib/report/links';
import type { Report, ReportNode } from '@/lib/report/report';
import { isPresent } from '@/lib/util/collections';

export interface DrawnLink extends Link {
  from: string;
  to: string;
}

export interface DrawnLinks {
  links: DrawnLink[];
  /** Some broken or selected links are not among them. */
  sampled: boolean;
}

/** The links from one machine to some others. */
interface Fan {
  node: ReportNode;
  peers: ReportNode[];
}

export const MOST_LINKS = 160;

/** Evenly spaced, so that a sample reaches every part of the map. */
function sample<T>(items: T[], most: number): T[] {
  const step = Math.ceil(items.length / most);
  return items.filter((_, index) => index % step === 0);
}

function linksOf(report: Report, fans: Fan[]): DrawnLink[] {
  const byPair = new Map<string, DrawnLink>();
  for (const { node, peers } of fans) {
    for (const peer of peers) {
      const pair = JSON.stringify([node.name, peer.name].sort());
      const link = peer === node || byPair.has(pair) ? null : linkBetween(report, node, peer);
      if (link) byPair.set(pair, { ...link, from: node.name, to: peer.name });
    }
  }
  return [...byPair.values()];
}

export const everyLink = (report: Report): DrawnLinks => ({
  links: linksOf(
    report,
    report.nodes.map((node) => ({ node, peers: report.nodes })),
  ),
  sampled: false,
});

/** For a large cluster: the selection's links, or else the broken ones. It never visits every pair. */
export function notableLinks(report: Report, node: string | null, peer: string | null): DrawnLinks {
  const attached = report.nodes.filter(({ overlay }) => overlay);
  const byName = new Map(attached.map((machine) => [machine.name, machine]));
  const named = (names: (string | null)[]) => names.map((name) => byName.get(name ?? '')).filter(isPresent);

  const selected = named([node]).map((machine) => ({
    node: machine,
    peers: peer ? named([peer]) : attached,
  }));
  const broken = report.findings
    .flatMap(({ links }) => links)
    .filter(({ state }) => state === 'broken')
    .flatMap((effect) => {
      const peers = effect.peers === 'all' ? attached : named(effect.peers);
      return named(effect.nodes).map((machine) => ({ node: machine, peers }));
    });

  const wanted = selected.length > 0 ? selected : broken;
  const fans = sample(wanted, MOST_LINKS);
  const share = Math.floor(MOST_LINKS / fans.length);
  return {
    links: linksOf(
      report,
      fans.map((fan) => ({ ...fan, peers: sample(fan.peers, share) })),
    ),
    sampled: fans.length < wanted.length || fans.some(({ peers }) => peers.length > share),
  };
}
