import { bottomOf, centreOf, type Box, type Point, type Rect } from './grid';
import type { Scene } from './layout';
import { groupBy } from '@/lib/util/collections';

/** A quadratic spline: it starts and ends on a machine's border, and stays within the hull of its points. */
export interface Route {
  start: Point;
  controls: Point[];
  end: Point;
}

interface Row {
  top: number;
  bottom: number;
  boxes: Box[];
}

const DEEPEST_ARC = 0.7;
const HOOK_HEIGHT = 34;

/** Controls that leave one point and reach the other vertically. */
function bend(from: Point, to: Point): [Point, Point] {
  const step = (to.y - from.y) * 0.4;
  return [
    { x: from.x, y: from.y + step },
    { x: to.x, y: to.y - step },
  ];
}

export function drop(from: Rect, to: Rect): Route {
  const start = { x: centreOf(from).x, y: bottomOf(from) };
  const end = { x: centreOf(to).x, y: to.y };
  return { start, controls: bend(start, end), end };
}

function arc(from: Box, to: Box): Route {
  const y = bottomOf(from);
  const [start, end] = [
    { x: centreOf(from).x, y },
    { x: centreOf(to).x, y },
  ];
  const depth = Math.min(from.gap.y * DEEPEST_ARC, 10 + Math.abs(end.x - start.x) * 0.05);
  return { start, controls: [start, end].map(({ x }) => ({ x, y: y + depth })), end };
}

/** Where a link can cross a row: at `x`, or beside the machine that is in the way. */
function crossing(row: Row, x: number, comingFrom: number): number {
  const obstacle = row.boxes.find((box) => Math.abs(centreOf(box).x - x) < (box.width + box.gap.x) / 2);
  if (!obstacle) return x;
  const side = comingFrom > centreOf(obstacle).x ? 1 : -1;
  return centreOf(obstacle).x + (side * (obstacle.width + obstacle.gap.x)) / 2;
}

/** Controls for a turn between two rows, and for the straight runs before and after it. */
function turn(from: Point, to: Point, straight: { before: boolean; after: boolean }): Point[] {
  const [leave, arrive] = bend(from, to);
  // A spline starts to turn halfway between two controls, so each straight run gets a mirrored one.
  return [
    ...(straight.before ? [{ x: from.x, y: 2 * from.y - leave.y }] : []),
    leave,
    arrive,
    ...(straight.after ? [{ x: to.x, y: 2 * to.y - arrive.y }] : []),
  ];
}

/** Leaves a machine and passes every row on the way to `goal.y`, keeping as near to `goal.x` as it can. */
function passRows(rows: Row[], from: Box, goal: Point): Route {
  const down = goal.y > from.y;
  const start = { x: centreOf(from).x, y: down ? bottomOf(from) : from.y };
  const between = rows.filter(({ top }) => top > Math.min(from.y, goal.y) && top < Math.max(from.y, goal.y));
  const controls: Point[] = [];
  let end = start;
  for (const row of down ? between : between.toReversed()) {
    const x = crossing(row, goal.x, start.x);
    const entry = { x, y: down ? row.top : row.bottom };
    if (x !== end.x) controls.push(...turn(end, entry, { before: end !== start, after: true }));
    end = { x, y: down ? row.bottom : row.top };
  }
  return { start, controls, end };
}

function finish({ start, controls, end: at }: Route, end: Point): Route {
  return { start, controls: [...controls, ...turn(at, end, { before: at !== start, after: false })], end };
}

/** Comes down on `end` from below it, by rising `lift` above it first. */
function hookOver({ start, controls, end: at }: Route, end: Point, lift: number): Route {
  const crest = [at, end].map(({ x }) => ({ x, y: end.y - lift }));
  return { start, controls: [...controls, ...(at === start ? [] : [at]), ...crest], end };
}

/** Where bundles of links meet a group. */
export const portOf = (frame: Rect): Point => ({ x: centreOf(frame).x, y: frame.y });

/** Routes links through the gaps between machines, never across one. */
export function router({ boxes, scale }: Scene) {
  const rows = [...groupBy(boxes, ({ y }) => y)]
    .map(([top, inRow]): Row => ({ top, bottom: bottomOf(inRow[0]), boxes: inRow }))
    .sort((a, b) => a.top - b.top);
  return {
    toMachine(from: Box, to: Box): Route {
      if (from.y === to.y) return arc(from, to);
      const { x } = centreOf(to);
      // A tile's links to the cards above leave as one trunk, and part only above the tiles.
      const way = passRows(rows, from, { x: from.form === to.form ? x : centreOf(from).x, y: to.y });
      return finish(way, { x, y: to.y > from.y ? to.y : bottomOf(to) });
    },
    toGroup(from: Box, frame: Rect): Route {
      const way = passRows(rows, from, { x: centreOf(from).x, y: frame.y });
      return frame.y > from.y
        ? finish(way, portOf(frame))
        : hookOver(way, portOf(frame), HOOK_HEIGHT * scale);
    },
  };
}
