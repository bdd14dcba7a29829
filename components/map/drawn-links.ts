import type { Frame } from './grid';
import type { Scene } from './layout';
import { linkBetween, type Link } from '@/lib/report/links';
import type { Report, ReportNode } from '@/lib/report/report';
import { groupBy, isPresent, only, sum, unique } from '@/lib/util/collections';

export interface DrawnLink extends Link {
  from: string;
  to: string;
}

/** Of a one-way loss: along the line as it is drawn, or against it. */
export type Way = 'onward' | 'back';

export const wayOf = ({ from, lost }: DrawnLink): Way | undefined =>
  lost && (lost.from === from ? 'onward' : 'back');

/** One line that stands for a machine's many like links into one group. */
export interface Bundle {
  from: string;
  frame: Frame;
  state: Link['state'];
  size: number;
  /** When all of them lose packets the same one way. */
  way: Way | undefined;
}

export interface DrawnLinks {
  links: DrawnLink[];
  bundles: Bundle[];
  /** Some broken or selected links are left out. */
  cut: boolean;
}

/** The links from one machine to some others. */
interface Fan {
  node: ReportNode;
  peers: ReportNode[];
}

export const MOST_LINES = 150;
const MOST_UNBUNDLED = 5;

/** `seen` holds the pairs that an earlier fan has drawn. */
function linksOf(report: Report, { node, peers }: Fan, seen: Set<string>): DrawnLink[] {
  return peers.flatMap((peer) => {
    const pair = [node.name, peer.name].sort().join('\n');
    const link = seen.has(pair) ? null : linkBetween(report, node, peer);
    seen.add(pair);
    return link ? [{ ...link, from: node.name, to: peer.name }] : [];
  });
}

function notableFans(report: Report, node: string | null, peer: string | null): Fan[] {
  const byName = new Map(report.nodes.map((machine) => [machine.name, machine]));
  const named = (names: string[]) => names.map((name) => byName.get(name)).filter(isPresent);
  const fans = (nodes: string[], peers: string[] | 'all') => {
    const ends = peers === 'all' ? report.nodes : named(peers);
    return named(nodes).map((machine) => ({ node: machine, peers: ends }));
  };
  if (node) return fans([node], peer ? [peer] : 'all');
  return report.findings
    .flatMap(({ links }) => links)
    .filter(({ state }) => state === 'broken')
    .flatMap(({ nodes, peers }) => fans(nodes, peers));
}

function bundled(report: Report, { frames }: Scene, fans: Fan[]): DrawnLinks {
  const frameOf = new Map(frames.flatMap((frame) => frame.group.nodes.map(({ name }) => [name, frame])));
  const drawn: DrawnLinks = { links: [], bundles: [], cut: false };
  const seen = new Set<string>();
  for (const [index, fan] of fans.entries()) {
    if (Math.max(index, drawn.links.length + drawn.bundles.length) >= MOST_LINES)
      return { ...drawn, cut: true };
    for (const [frame, links] of groupBy(linksOf(report, fan, seen), ({ to }) => frameOf.get(to))) {
      for (const [state, alike] of groupBy(links, (link) => link.state)) {
        const way = only(unique(alike.map(wayOf)));
        if (alike.length <= MOST_UNBUNDLED) drawn.links.push(...alike);
        else drawn.bundles.push({ from: fan.node.name, frame, state, size: alike.length, way });
      }
    }
  }
  return drawn;
}

/** Every link of a small cluster. Of a large one, the selection's or else the broken ones: never all pairs. */
export function linksToDraw(
  report: Report,
  scene: Scene,
  node: string | null,
  peer: string | null,
): DrawnLinks {
  if (scene.dense) return bundled(report, scene, notableFans(report, node, peer));
  const seen = new Set<string>();
  const links = report.nodes.flatMap((machine) =>
    linksOf(report, { node: machine, peers: report.nodes }, seen),
  );
  return { links, bundles: [], cut: false };
}

export const linksIn = (bundles: Bundle[]): number => sum(bundles.map(({ size }) => size));
