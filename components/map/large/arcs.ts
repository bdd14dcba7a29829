import type { Emphasis } from '../emphasis';
import { bottomOf, centreOf, type Point, type Rect } from '../grid';
import { portOf } from '../routes';
import { ARC_ROOM, around, seatOf, type Field } from './field';
import { WORST_FIRST } from '@/components/nodes/link-state';
import { countLinks } from '@/lib/report/link-counts';
import { linkBetween, type Link } from '@/lib/report/links';
import type { Report, ReportNode } from '@/lib/report/report';
import { groupBy } from '@/lib/util/collections';

/** One line for many like links. */
export interface Arc {
  state: Link['state'];
  links: number;
  /** The id of the frame at which it ends. */
  to: string;
  /** A cubic curve. Null for the links within one frame. */
  curve: [Point, Point, Point, Point] | null;
}

export interface Arcs {
  arcs: Arc[];
  /** Some broken links are left out. */
  cut: boolean;
}

/** A frame, the row of heads, or one machine. */
interface End {
  id: string;
  port: Point;
  /** Which way lines leave it: 1 is down. */
  facing: 1 | -1;
  nodes: ReportNode[];
}

const MOST_ARCS = 40;
/** Past this, arcs for sound links would bury the frames. */
const MOST_MESHED = 6;

const below = (rect: Rect): Point => ({ x: centreOf(rect).x, y: bottomOf(rect) });

function curveBetween(a: End, b: End): Arc['curve'] {
  if (a === b) return null;
  const lift = Math.min(ARC_ROOM, 24 + Math.abs(a.port.x - b.port.x) * 0.05);
  const control = ({ port: { x, y }, facing }: End, { port: other }: End) => ({
    x: x + (other.x - x) * 0.2,
    y: y + facing * (a.facing === b.facing ? lift : ARC_ROOM / 2),
  });
  return [a.port, control(a, b), control(b, a), b.port];
}

const arcOf = (from: End, to: End, state: Arc['state'], links: number): Arc => ({
  state,
  links,
  to: to.id,
  curve: curveBetween(from, to),
});

function groupEnds({ plots, heads }: Field, { marks }: Emphasis): End[] {
  const present = (nodes: ReportNode[]) => nodes.filter(({ name }) => marks?.get(name) !== 'removed');
  const ends = plots.map((plot): End => ({
    id: plot.id,
    port: portOf(plot),
    facing: -1,
    nodes: present(plot.group.nodes),
  }));
  if (heads.length === 0) return ends;
  const nodes = present(heads.map(({ node }) => node));
  return [...ends, { id: 'heads', port: below(around(heads)), facing: 1, nodes }];
}

function machineEnd(field: Field, name: string | null): End | undefined {
  const seat = seatOf(field, name);
  return (
    seat && {
      id: 'machine',
      port: centreOf(seat),
      facing: field.heads.includes(seat) ? 1 : -1,
      nodes: [seat.node],
    }
  );
}

/** To each group, the broken links if there are any, and else those in the commonest state. */
function fromMachine(report: Report, from: End, ends: End[]): Arcs {
  const [node] = from.nodes;
  const arcs = ends.flatMap((to) => {
    const byState = groupBy(to.nodes, (peer) => node && linkBetween(report, node, peer)?.state);
    const [commonest] = [...byState].sort((a, b) => b[1].length - a[1].length);
    const state = byState.has('broken') ? 'broken' : commonest?.[0];
    return state ? arcOf(from, to, state, byState.get(state)?.length ?? 0) : [];
  });
  const shown = arcs.length > MOST_ARCS ? arcs.filter(({ state }) => state === 'broken') : arcs;
  return { arcs: shown.slice(0, MOST_ARCS), cut: shown.length > MOST_ARCS };
}

/** Broken links run from the groups that hold the machines at fault. */
function betweenGroups({ nodes, findings, links }: Report, ends: End[], meshed: boolean): Arcs {
  // Probes only ever add proof to a few of a group's links: findings alone break them.
  const counted = { nodes, findings, links: links && { ...links, measurements: [] } };
  const effects = findings.flatMap((finding) => (finding.muted ? [] : finding.links));
  const blamed = new Set(effects.flatMap((effect) => (effect.state === 'broken' ? effect.nodes : [])));
  const worstFirst = ends
    .map((end) => ({ ...end, faults: end.nodes.filter(({ name }) => blamed.has(name)).length }))
    .sort((a, b) => b.faults - a.faults);
  const arcs: Arc[] = [];
  for (const [index, from] of worstFirst.entries()) {
    for (const to of from.faults > 0 || meshed ? worstFirst.slice(index) : []) {
      const counts = countLinks(counted, from.nodes, to.nodes);
      const sound = counts.agrees >= counts.unknown ? 'agrees' : 'unknown';
      const state = counts.broken > 0 ? 'broken' : sound;
      const isMesh = meshed && from !== to && from.facing === to.facing;
      if (counts[state] === 0 || (state !== 'broken' && !isMesh)) continue;
      if (arcs.length === MOST_ARCS) return { arcs, cut: true };
      arcs.push(arcOf(from, to, state, counts[state]));
    }
  }
  return { arcs, cut: false };
}

/** The selection's links, or else those between groups, the worst last. They are counted, never visited by pair. */
export function arcsOf(report: Report, field: Field, emphasis: Emphasis): Arcs {
  const [machine, peer] = [emphasis.node, emphasis.peer].map((name) => machineEnd(field, name));
  const ends = groupEnds(field, emphasis);
  const isOneRow = field.plots.every(({ y }) => y === 0);
  const meshed = isOneRow && field.plots.length <= MOST_MESHED && !emphasis.problemsOnly;
  const { arcs, cut } = machine
    ? fromMachine(report, machine, peer ? [peer] : ends)
    : betweenGroups(report, ends, meshed);
  return { arcs: arcs.sort((a, b) => WORST_FIRST.indexOf(b.state) - WORST_FIRST.indexOf(a.state)), cut };
}
