/** Finds what failed links have in common, so that one fault is one finding. */
import { likelySubnet } from '@/lib/net/range';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { zoneOf } from '@/lib/topology/zones';
import { groupBy, isNonEmpty, unique, type NonEmpty } from '@/lib/util/collections';
import { compareNames, list, who } from '@/lib/util/words';
import { isFreeOf, linksByEnd, probedLinks, type ProbedLink, type Trouble } from './failed-links';

/** More findings of one kind than this are told as one. */
const MOST_APART = 3;

export interface LinkGroup {
  links: NonEmpty<ProbedLink>;
  /** None when the fault lies in the network between them. */
  nodes: Machine[];
  subject: string;
  /** Follows "between": "w1 and 2 other nodes", "zones a and b". */
  between: string;
}

const BOUNDARIES = [
  { noun: 'zones', sideOf: ({ node }: Machine) => zoneOf(node) },
  { noun: 'subnets', sideOf: ({ addresses: [ip] }: Machine) => ip && likelySubnet(ip) },
];

const byName = (a: Machine, b: Machine) => compareNames(a.name, b.name);

const endsOf = (links: ProbedLink[]): Machine[] => unique(links.flatMap(({ ends }) => ends)).sort(byName);

const shareANode = (links: NonEmpty<ProbedLink>): boolean =>
  links[0].ends.some((end) => links.every(({ ends }) => ends.includes(end)));

/** Links that are blamed on these of their ends. */
export function groupOn(blamed: Machine[], links: NonEmpty<ProbedLink>): LinkGroup {
  const nodes = unique(blamed).sort(byName);
  const own = new Set(nodes);
  const peers = endsOf(links).filter((end) => !own.has(end));
  const others = peers.length > 1 ? `${peers.length} other nodes` : who(peers);
  const hasSides = nodes.length > 0 && peers.length > 0;
  const sides = `${who(nodes)}${nodes.length > 1 ? ',' : ''} and ${others}`;
  return {
    links,
    nodes,
    subject: nodes[0]?.name ?? 'network',
    between: hasSides ? sides : who(endsOf(links)),
  };
}

function mergedIfMany(groups: LinkGroup[]): LinkGroup[] {
  const links = groups.flatMap((group) => group.links);
  if (groups.length <= MOST_APART || !isNonEmpty(links)) return groups;
  const blamed = groups.flatMap(({ nodes }) => nodes);
  return [groupOn(blamed, links)];
}

/** The node with the most failed links takes them first, so that its peers are not blamed for them. */
function aroundNodes(failed: ProbedLink[], isSuspect: (node: Machine) => boolean): LinkGroup[] {
  const suspects = [...linksByEnd(failed)].filter(([end]) => isSuspect(end));
  const taken = new Set<ProbedLink>();
  const groups = suspects
    .sort((a, b) => b[1].length - a[1].length)
    .flatMap(([node, own]) => {
      const links = own.filter((link) => !taken.has(link));
      if (!isNonEmpty(links) || links.length < 2) return [];
      for (const link of links) taken.add(link);
      return [groupOn([node], links)];
    });
  return mergedIfMany(groups);
}

/** Links that cross between two zones, or two subnets, between which none works. */
function acrossBoundary(
  failed: ProbedLink[],
  working: ProbedLink[],
  boundary: (typeof BOUNDARIES)[number],
): LinkGroup[] {
  const crossingOf = ({ ends }: ProbedLink) => {
    const [a, b] = ends.map(boundary.sideOf).sort();
    return a && b && a !== b ? `${a} and ${b}` : undefined;
  };
  const open = new Set(working.map(crossingOf));
  const shut = [...groupBy(failed, crossingOf)].filter(([crossing]) => !open.has(crossing));
  const links = shut.flatMap(([, crossing]) => crossing);
  if (!isNonEmpty(links) || shut.every(([, crossing]) => shareANode(crossing))) return [];
  const [first = '', ...more] = shut.map(([crossing]) => crossing).sort(compareNames);
  const others = more.map((one) => one.replace(' and ', '–'));
  const rest = others.length > 0 ? ` (also ${list(others, 2)})` : '';
  return [{ links, nodes: [], subject: boundary.noun, between: `${boundary.noun} ${first}${rest}` }];
}

export function groupLinks(topology: Topology, failed: ProbedLink[], trouble: Trouble): LinkGroup[] {
  if (!isNonEmpty(failed)) return [];
  const working = probedLinks(topology).filter((link) => isFreeOf(link, trouble));
  if (working.length === 0 && !shareANode(failed))
    return [{ ...groupOn([], failed), between: 'all probed nodes' }];
  const partlyWell = new Set(working.flatMap(({ ends }) => ends));
  const steps: ((links: ProbedLink[]) => LinkGroup[])[] = [
    (links) => aroundNodes(links, (node) => !partlyWell.has(node)),
    ...BOUNDARIES.map((boundary) => (links: ProbedLink[]) => acrossBoundary(links, working, boundary)),
    (links) => aroundNodes(links, () => true),
    (links) => mergedIfMany(links.map((link) => groupOn(link.ends, [link]))),
  ];
  const left = new Set(failed);
  return steps.flatMap((step) => {
    const groups = step([...left]);
    for (const link of groups.flatMap(({ links }) => links)) left.delete(link);
    return groups;
  });
}
