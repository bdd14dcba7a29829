import { bottomOf, centreOf, type Box, type Point, type Rect } from './grid';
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

/** Controls that leave one point and reach the other vertically. */
function bend(from: Point, to: Point): Point[] {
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

function across(from: Box, to: Box, between: Row[]): Route {
  const down = to.y > from.y;
  const start = { x: centreOf(from).x, y: down ? bottomOf(from) : from.y };
  const end = { x: centreOf(to).x, y: down ? to.y : bottomOf(to) };
  const controls: Point[] = [];
  let at = start;
  // A spline runs straight between controls in line, and starts to turn halfway to the last of them.
  const turnTo = (next: Point) => {
    const [leave = at, arrive = next] = bend(at, next);
    const before = at === start ? [] : [{ x: at.x, y: 2 * at.y - leave.y }];
    const after = next === end ? [] : [{ x: next.x, y: 2 * next.y - arrive.y }];
    controls.push(...before, leave, arrive, ...after);
  };
  for (const row of down ? between : between.toReversed()) {
    const x = crossing(row, end.x, start.x);
    if (x !== at.x) turnTo({ x, y: down ? row.top : row.bottom });
    at = { x, y: down ? row.bottom : row.top };
  }
  turnTo(end);
  return { start, controls, end };
}

/** Routes links through the gaps between machines, never across one. */
export function router(boxes: Box[]): (from: Box, to: Box) => Route {
  const rows = [...groupBy(boxes, ({ y }) => y)]
    .map(([top, inRow]): Row => ({ top, bottom: bottomOf(inRow[0]), boxes: inRow }))
    .sort((a, b) => a.top - b.top);
  return (from, to) => {
    if (from.y === to.y) return arc(from, to);
    const between = rows.filter(({ top }) => top > Math.min(from.y, to.y) && top < Math.max(from.y, to.y));
    return across(from, to, between);
  };
}
