/** The rows and columns of the matrix. There are never more than a screenful, whatever the cluster's size. */
import { GROUP_TITLES, groupMachines } from '@/components/map/groups';
import { shortNames } from '@/components/nodes/short-names';
import { distinctNodes, type Report, type ReportNode } from '@/lib/report/report';
import { unique } from '@/lib/util/collections';

/** A row or a column: one machine, or several. */
export interface Band {
  /** Names a group in the URL. */
  id: string;
  label: string;
  nodes: ReportNode[];
}

/** One page of a band's machines, each as a band of its own. */
export interface Page {
  bands: Band[];
  /** From 1. */
  number: number;
  total: number;
}

export const PAGE_SIZE = 20;
export const MOST_PULLED_OUT = 6;

const effectsIn = ({ findings }: Report) => findings.flatMap(({ links }) => links);

/** The machines that have links. */
export function linkedNodes(report: Report): ReportNode[] {
  const blamed = new Set(effectsIn(report).flatMap(({ nodes }) => nodes));
  const probed = new Set(report.links?.measurements.flatMap(({ from, to }) => [from, to]));
  return distinctNodes(report.nodes).filter(
    ({ name, overlay }) => overlay !== null || blamed.has(name) || probed.has(name),
  );
}

function singly(nodes: ReportNode[]): Band[] {
  const labels = shortNames(nodes);
  return nodes.map((node) => ({
    id: `node:${node.name}`,
    label: labels.get(node.name) ?? node.name,
    nodes: [node],
  }));
}

/** Those that break links come before those that only leave them in doubt. */
function atFault(report: Report, nodes: ReportNode[]): ReportNode[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  // A probed link is named from either end, and only one of those may be to blame.
  const effects = report.findings.flatMap(({ nodes: own, links }) => {
    const isBlamed = new Set(own);
    return links.map(({ state, nodes: ends }) => ({
      state,
      nodes: ends.filter((name) => isBlamed.has(name)),
    }));
  });
  const blamed = effects
    .toSorted((a, b) => Number(b.state === 'broken') - Number(a.state === 'broken'))
    .flatMap((effect) => effect.nodes.flatMap((name) => byName.get(name) ?? []));
  return unique([...blamed, ...nodes.filter(({ status }) => status === 'not-ready')]);
}

/** Every machine with links, in exactly one band. Those at fault stay out of their groups, to show as stripes. */
export function bandsOf(report: Report): Band[] {
  const nodes = linkedNodes(report);
  if (nodes.length <= PAGE_SIZE) return singly(nodes);
  const faulty = atFault(report, nodes);
  const sound = new Set(nodes);
  for (const node of faulty) sound.delete(node);
  const { upper, workers } = groupMachines(report);
  const groups = [
    { id: 'at-fault', label: 'Others at fault', nodes: faulty.slice(MOST_PULLED_OUT) },
    ...[...upper, ...workers].map(({ kind, place, nodes: members }) => ({
      id: place ? `${kind}:${place}` : kind,
      label: place ?? GROUP_TITLES[kind],
      nodes: members.filter((node) => sound.has(node)),
    })),
  ];
  return [
    ...singly(faulty.slice(0, MOST_PULLED_OUT)),
    ...groups.flatMap((group) => (group.nodes.length > 1 ? group : singly(group.nodes))),
  ];
}

/** Past one page, the machines named in `first` are brought to the front, in that order. */
function pageOf({ nodes }: Band, wanted: number, first: string[]): Page {
  const total = Math.ceil(nodes.length / PAGE_SIZE);
  const number = Math.min(Math.max(wanted, 1), total);
  const ranks = new Map(unique(total > 1 ? first : []).map((name, index) => [name, index]));
  const rank = ({ name }: ReportNode) => ranks.get(name) ?? ranks.size;
  const ranked = nodes.toSorted((a, b) => rank(a) - rank(b));
  const shown = new Set(ranked.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE));
  return { bands: singly(nodes.filter((node) => shown.has(node))), number, total };
}

/** A host probes only a few peers, so pages in plain order of name would be nearly empty of probes. */
export function openCell(report: Report, [from, to]: [Band, Band], [rowPage, columnPage]: [number, number]) {
  const singledOut = effectsIn(report).flatMap(({ peers }) => (peers === 'all' ? [] : peers));
  const measurements = report.links?.measurements ?? [];
  const destinations = new Set(to.nodes.map(({ name }) => name));
  const inward = measurements.filter((probe) => destinations.has(probe.to));
  const probers = new Set(inward.map((probe) => probe.from));
  const probing = from.nodes.map(({ name }) => name).filter((name) => probers.has(name));
  const rows = pageOf(from, rowPage, [...singledOut, ...probing]);
  const sources = new Set(rows.bands.map(({ nodes }) => nodes[0]?.name));
  const probed = inward.filter((probe) => sources.has(probe.from)).map((probe) => probe.to);
  return { rows, columns: pageOf(to, columnPage, [...singledOut, ...probed]) };
}
