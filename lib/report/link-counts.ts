/** Counts links without visiting all pairs: alike nodes have alike links, apart from the pairs that evidence names. */
import type { LinkEffect } from '@/lib/checks/finding';
import { groupBy, sum, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { count, formatNumber } from '@/lib/util/words';
import { effectsOf, linkBetween, measurementOf, type Link, type LinkSources } from './links';
import type { Report, ReportNode } from './report';

type Counted = Pick<Report, 'findings' | 'links' | 'nodes'>;

export type LinkCounts = Record<Link['state'], number>;

type Pair = [string, string];

/** It lists its pairs one by one. */
const isNarrow = ({ nodes, peers }: LinkEffect) => peers !== 'all' && nodes.length === 1;

function namedPairs({ findings, links }: Counted): Pair[] {
  const effects = findings.flatMap((finding) => finding.links.filter(isNarrow));
  return [
    ...effects.flatMap(({ nodes: [node = ''], peers }) => [...peers].map((peer): Pair => [node, peer])),
    ...(links?.measurements ?? []).map(({ from, to }): Pair => [from, to]),
    ...(links?.differences ?? []).flatMap(({ host, peer }): Pair[] => (peer ? [[host, peer]] : [])),
  ];
}

function withoutNamedPairs({ findings, links }: Counted): LinkSources {
  return {
    findings: findings.map((finding) => ({
      ...finding,
      links: finding.links.filter((one) => !isNarrow(one)),
    })),
    links: links && {
      ...links,
      measurements: [],
      differences: links.differences.filter(({ peer }) => !peer),
    },
  };
}

/** All that decides the state of a node's links in general. */
function kindsOf(nodes: ReportNode[], { findings, links }: LinkSources): Map<string, string> {
  const marks = new Map(
    nodes.map(({ name, overlay, status }) => [name, [status, `${overlay && !overlay.endpoint}`]]),
  );
  const attached = new Set(nodes.flatMap(({ name, overlay }) => (overlay ? name : [])));
  const mark = (name: string, text: string) => marks.get(name)?.push(text);
  for (const { nodes: own, peers, state, finding, place } of effectsOf(findings).all) {
    // Between attached nodes it does not matter which finding breaks all of a node's links.
    const isAlike = peers === 'all' && [...own].every((name) => attached.has(name));
    for (const name of own) mark(name, isAlike ? `${state} ${!finding.muted}` : `node of ${place}`);
    if (peers !== 'all') for (const name of peers) mark(name, `peer of ${place}`);
  }
  for (const name of links?.stale ?? []) mark(name, 'doubted');
  for (const { host } of links?.differences ?? []) mark(host, 'doubted');
  return new Map([...marks].map(([name, all]) => [name, unique(all).join()]));
}

const indexOf = memoise((report: Counted) => {
  const general = withoutNamedPairs(report);
  const byName = new Map(report.nodes.map((node) => [node.name, node]));
  const bothWays = namedPairs(report).flatMap(([a, b]): Pair[] => [
    [a, b],
    [b, a],
  ]);
  const partners = [...groupBy(bothWays, ([name]) => name)].map(([name, pairs]) => {
    const nodes = unique(pairs.map(([, peer]) => peer)).flatMap((peer) => byName.get(peer) ?? []);
    return [name, nodes] as const;
  });
  return { general, kinds: kindsOf(report.nodes, general), partners: new Map(partners) };
});

/** The pairs that a probe, a difference or a finding names, each once. */
export function pairsWithEvidence(
  report: Counted,
  rows = report.nodes,
  columns = rows,
): [ReportNode, ReportNode][] {
  const { partners } = indexOf(report);
  const wanted = new Set(columns.map(({ name }) => name));
  return rows.flatMap((a) =>
    (partners.get(a.name) ?? [])
      .filter((b) => wanted.has(b.name) && (rows !== columns || a.name < b.name))
      .map((b): [ReportNode, ReportNode] => [a, b]),
  );
}

/** The links between two sets of nodes, which are the same array or have no node in common. */
export function countLinks(report: Counted, rows = report.nodes, columns = rows): LinkCounts {
  const { general, kinds } = indexOf(report);
  const counts: LinkCounts = { measured: 0, agrees: 0, broken: 0, unknown: 0 };
  const add = (link: Link | null, times: number) => {
    if (link) counts[link.state] += times;
  };
  const alike = (nodes: ReportNode[]) => [...groupBy(nodes, ({ name }) => kinds.get(name)).values()];
  const columnKinds = alike(columns);
  alike(rows).forEach((own, at) => {
    const [first, second] = own;
    if (rows === columns && second)
      add(linkBetween(general, first, second), (own.length * (own.length - 1)) / 2);
    for (const others of rows === columns ? columnKinds.slice(at + 1) : columnKinds)
      add(linkBetween(general, first, others[0]), own.length * others.length);
  });
  for (const [a, b] of pairsWithEvidence(report, rows, columns)) {
    add(linkBetween(general, a, b), -1);
    add(linkBetween(report, a, b), 1);
  }
  return counts;
}

/** Undefined when no host has probed. */
export function linksSummary(report: Counted): string | undefined {
  const { measurements = [], stale = [] } = report.links ?? {};
  if (measurements.length + stale.length === 0) return undefined;
  const { measured, broken, ...rest } = countLinks(report);
  const open = sum(Object.values(rest));
  const inconclusive = pairsWithEvidence(report).filter(([a, b]) => {
    const isProbed = measurementOf(report, a.name, b.name) ?? measurementOf(report, b.name, a.name);
    const state = linkBetween(report, a, b)?.state;
    return isProbed && (state === 'agrees' || state === 'unknown');
  }).length;
  const parts = [
    `${formatNumber(measured)} measured`,
    `${formatNumber(broken)} broken`,
    ...(inconclusive > 0 ? [`${formatNumber(inconclusive)} probed but not proved`] : []),
    `${formatNumber(open - inconclusive)} not probed`,
  ];
  const old = stale.length > 0 ? ` The probes of ${count(stale.length, 'host')} are stale.` : '';
  return `${count(measured + broken + open, 'link')}: ${parts.join(', ')}.${old}`;
}
