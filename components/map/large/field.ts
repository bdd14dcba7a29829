import { bottomOf, intersects, type Cell, type Point, type Rect } from '../grid';
import { groupMachines, type Group } from '../groups';
import { card, cardLines } from '../layout';
import { columnsFor, frameWidth, intoBands, planFor, type Plan } from './plan';
import { shortNames } from '@/components/nodes/short-names';
import { MOST_GROUPS } from '@/lib/report/node-labels';
import type { Report, ReportNode } from '@/lib/report/report';
import { isPresent } from '@/lib/util/collections';

/** A group's frame. */
export interface Plot extends Rect {
  id: string;
  group: Group;
  columns: number;
  /** Row by row. A machine that has gone leaves its seat empty. */
  seats: (ReportNode | undefined)[];
}

export interface Seat extends Rect {
  node: ReportNode;
}

/** The scene of a large cluster. Only frames have stored positions: a machine's comes from its seat's number. */
export interface Field {
  /** What the workers are grouped by. */
  by: string;
  plan: Plan;
  plots: Plot[];
  /** The control plane, etcd and balancers, above the frames. */
  heads: Seat[];
  bounds: Rect;
  labels: Map<string, string>;
  /** A machine's card at its natural size. */
  card: Cell;
}

export const HEAD = { width: 150, height: 52, gap: 14 };
const HEADS_IN_A_ROW = 6;
const MOST_HEADS = 12;
/** Between the heads and the frames. */
export const ARC_ROOM = 56;

const idOf = ({ kind, place }: Group) => `${kind} ${place ?? ''}`;

/** Those that had a seat keep it. Newcomers take the empty ones, and then new ones at the end. */
function seated(nodes: ReportNode[], before: Plot['seats']): Plot['seats'] {
  const waiting = new Map(nodes.map((node) => [node.name, node]));
  const kept = before.map((was) => {
    const node = was && waiting.get(was.name);
    if (node) waiting.delete(node.name);
    return node;
  });
  const newcomers = waiting.values();
  return [...kept.map((node) => node ?? newcomers.next().value), ...newcomers];
}

type Unplaced = Omit<Plot, keyof Rect>;

function plotsFor(groups: Group[], plan: Plan, before: Plot[]): Unplaced[] {
  const waiting = new Map(groups.map((group) => [idOf(group), group]));
  const kept = before.map(({ id, columns, seats, group: was }) => {
    const group = waiting.get(id) ?? { ...was, nodes: [] };
    waiting.delete(id);
    return { id, group, columns, seats: seated(group.nodes, seats) };
  });
  const added = [...waiting].map(([id, group]) => {
    return { id, group, columns: columnsFor(group.nodes.length, plan), seats: group.nodes };
  });
  return [...kept, ...added];
}

function place(plots: Unplaced[], plan: Plan): Plot[] {
  const { head, side, gap } = plan.chrome;
  let top = 0;
  return intoBands(plots, ({ columns }) => frameWidth(columns, plan), gap).flatMap((band) => {
    const rows = Math.max(...band.map(({ seats, columns }) => Math.ceil(seats.length / columns)));
    const [y, height] = [top, head + rows * plan.pitch + side];
    top += height + gap;
    let left = 0;
    return band.map((plot) => {
      const [x, width] = [left, frameWidth(plot.columns, plan)];
      left += width + gap;
      return { ...plot, x, y, width, height };
    });
  });
}

/** They grow upwards, so that one more master moves no worker. */
function placeHeads(nodes: ReportNode[], middle: number): Seat[] {
  const rows = Math.ceil(nodes.length / HEADS_IN_A_ROW);
  const columns = Math.ceil(nodes.length / rows);
  const { width, height, gap } = HEAD;
  return nodes.map((node, index) => ({
    node,
    width,
    height,
    x: middle + ((index % columns) - columns / 2) * (width + gap) + gap / 2,
    y: gap - ARC_ROOM - (rows - Math.floor(index / columns)) * (height + gap),
  }));
}

export function around(rects: Rect[]): Rect {
  const [x, y] = [Math.min(...rects.map(({ x }) => x)), Math.min(...rects.map(({ y }) => y))];
  const right = Math.max(...rects.map(({ x, width }) => x + width));
  return { x, y, width: right - x, height: Math.max(...rects.map(bottomOf)) - y };
}

/**
 * Places machines by role, group and name. Given the field that is on show, it moves as little as it can instead:
 * in order of name, one new machine would push thousands of others along.
 */
export function layOutField(report: Report, groupBy: string | null, shown?: Field): Field {
  const { by, upper, workers } = groupMachines(report, { by: groupBy, most: MOST_GROUPS / 2 });
  const before = shown?.by === by ? shown : undefined;
  const masters = upper.flatMap(({ nodes }) => nodes);
  const hasHeads = masters.length <= MOST_HEADS;
  const groups = hasHeads ? workers : [...upper, ...workers];
  const plan = before?.plan ?? planFor(groups.map(({ nodes }) => nodes.length));
  const plots = place(plotsFor(groups, plan, before?.plots ?? []), plan);
  const framed = around([...plots, { x: 0, y: -ARC_ROOM, width: 0, height: 0 }]);
  const heads = hasHeads ? placeHeads(masters, framed.width / 2) : [];
  const labels = shortNames(report.nodes);
  const longest = [...labels.values()].reduce((most, { length }) => Math.max(most, length), 0);
  const cell = card(longest, cardLines(report, groups), 1);
  return { by, plan, plots, heads, labels, card: cell, bounds: around([framed, ...heads]) };
}

function seatRect({ x, y, columns }: Plot, index: number, { pitch, chrome }: Plan): Rect {
  return {
    x: x + chrome.side + (index % columns) * pitch,
    y: y + chrome.head + Math.floor(index / columns) * pitch,
    width: pitch,
    height: pitch,
  };
}

/** The machines of the frames that lie in a part of the scene. It visits no others. */
export function seatsIn({ plots, plan }: Field, area: Rect): Seat[] {
  const found: Seat[] = [];
  for (const plot of plots.filter((candidate) => intersects(candidate, area))) {
    const origin = seatRect(plot, 0, plan);
    const span = (axis: keyof Point, length: number, most: number): [number, number] => [
      Math.max(0, Math.floor((area[axis] - origin[axis]) / plan.pitch)),
      Math.min(most, Math.ceil((area[axis] + length - origin[axis]) / plan.pitch)),
    ];
    const [left, right] = span('x', area.width, plot.columns);
    const [top, bottom] = span('y', area.height, Math.ceil(plot.seats.length / plot.columns));
    for (let row = top; row < bottom; row++) {
      for (let index = row * plot.columns + left; index < row * plot.columns + right; index++) {
        const node = plot.seats[index];
        if (node) found.push(Object.assign(seatRect(plot, index, plan), { node }));
      }
    }
  }
  return found;
}

export function seatOf({ heads, plots, plan }: Field, name: string | null): Seat | undefined {
  const inPlots = plots.map((plot) => {
    const index = plot.seats.findIndex((node) => node?.name === name);
    const node = plot.seats[index];
    return node && { ...seatRect(plot, index, plan), node };
  });
  return heads.find(({ node }) => node.name === name) ?? inPlots.find(isPresent);
}

/** How far the frame that fills most of `area` has moved, as when those above it gained a row. */
export function driftIn(area: Rect, before: Field, after: Field): Point {
  const shared = ({ x, y, width, height }: Rect) =>
    Math.max(0, Math.min(x + width, area.x + area.width) - Math.max(x, area.x)) *
    Math.max(0, Math.min(y + height, bottomOf(area)) - Math.max(y, area.y));
  const [was] = before.plots.toSorted((a, b) => shared(b) - shared(a));
  const now = after.plots.find(({ id }) => id === was?.id);
  return was && now ? { x: now.x - was.x, y: now.y - was.y } : { x: 0, y: 0 };
}
