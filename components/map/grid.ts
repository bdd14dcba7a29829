import type { Group } from './groups';
import type { ReportNode } from '@/lib/report/report';
import { sum } from '@/lib/util/collections';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** `x` and `y` are its top left corner. */
export type Rect = Point & Size;

/** How the machines of one band of groups are drawn. */
export interface Cell extends Size {
  /** The last three are those of a large cluster: a master's short card, a square with a name, and a bare one. */
  form: 'card' | 'tile' | 'head' | 'block' | 'square';
  /** How much its text is magnified. */
  scale: number;
  /** The room between machines, where links run. */
  gap: Point;
}

export interface Box extends Rect, Cell {
  node: ReportNode;
}

export interface Frame extends Rect {
  id: string;
  group: Group;
  captionAt: 'head' | 'foot';
}

export interface Band {
  frames: Frame[];
  boxes: Box[];
}

export interface Margins {
  head: number;
  side: number;
  foot: number;
}

export interface BandPlan {
  groups: Group[];
  rows: number;
  cell: Cell;
  margins: Margins;
}

export const centreOf = ({ x, y, width, height }: Rect): Point => ({ x: x + width / 2, y: y + height / 2 });

export const bottomOf = ({ y, height }: Rect): number => y + height;

export const intersects = (a: Rect, b: Rect): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const span = (items: number, size: number, gap: number): number => items * (size + gap) - gap;

const columnsOf = (group: Group, rows: number): number => Math.ceil(group.nodes.length / rows);

const frameWidth = (group: Group, { rows, cell, margins }: BandPlan): number =>
  span(columnsOf(group, rows), cell.width, cell.gap.x) + 2 * margins.side;

export function bandSize(plan: BandPlan): Size {
  const { groups, rows, cell, margins } = plan;
  const rowsUsed = Math.max(...groups.map((group) => Math.ceil(group.nodes.length / columnsOf(group, rows))));
  return {
    width: sum(groups.map((group) => frameWidth(group, plan) + margins.side)) - margins.side,
    height: margins.head + span(rowsUsed, cell.height, cell.gap.y) + margins.foot,
  };
}

/** Sets groups side by side, centred on x = 0, with their rows in line. */
export function placeBand(plan: BandPlan, top: number): Band {
  const { groups, rows, cell, margins } = plan;
  const { width, height } = bandSize(plan);
  const band: Band = { frames: [], boxes: [] };
  const captionAt = margins.foot > margins.head ? 'foot' : 'head';
  let left = -width / 2;
  for (const group of groups) {
    const columns = columnsOf(group, rows);
    const id = `frame ${group.kind} ${group.place}`;
    const frame: Frame = { id, group, captionAt, x: left, y: top, width: frameWidth(group, plan), height };
    const boxes = group.nodes.map((node, index) => ({
      ...cell,
      node,
      x: frame.x + margins.side + (index % columns) * (cell.width + cell.gap.x),
      y: top + margins.head + Math.floor(index / columns) * (cell.height + cell.gap.y),
    }));
    band.frames.push(frame);
    band.boxes.push(...boxes);
    left += frame.width + margins.side;
  }
  return band;
}
