import type { ElementDefinition } from 'cytoscape';
import { wayOf, type DrawnLinks, type Way } from './drawn-links';
import { isFaded, isSelected, type Emphasis } from './emphasis';
import { bottomOf, centreOf, type Box, type Frame, type Point, type Rect } from './grid';
import type { Scene } from './layout';
import { drop, portOf, router, type Route } from './routes';
import type { EtcdView } from '@/lib/topology/etcd/view';

interface Anchor extends Rect {
  id: string;
}

/** From a card's bottom to the middle of its etcd line. */
const ETCD_LINE = 19;

const anchorOf = (box: Box): Anchor => ({ ...box, id: `machine ${box.node.name}` });

const portAnchor = (frame: Frame): Anchor => ({
  ...portOf(frame),
  width: 1,
  height: 1,
  id: `port ${frame.id}`,
});

const classes = (flags: Record<string, boolean>): string[] =>
  Object.keys(flags).filter((name) => flags[name]);

const arrow = (way: Way | undefined): string[] => (way ? [`lost-${way}`] : []);

function shape(anchor: Anchor, data: object, names: string[]): ElementDefinition {
  const { id, width, height } = anchor;
  return {
    group: 'nodes',
    pannable: true,
    data: { id, width, height, ...data },
    position: centreOf(anchor),
    classes: names,
  };
}

/** Cytoscape takes a curve's controls as fractions along, and distances from, the line between centres. */
function curve(from: Anchor, to: Anchor, route: Route, data: object, names: string[]): ElementDefinition {
  const [a, b] = [centreOf(from), centreOf(to)];
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const length = Math.hypot(dx, dy);
  const offset = (point: Point, centre: Point) =>
    `${(point.x - centre.x).toFixed(1)}px ${(point.y - centre.y).toFixed(1)}px`;
  return {
    group: 'edges',
    classes: names,
    data: {
      ...data,
      id: JSON.stringify([names[0], from.id, to.id]),
      source: from.id,
      target: to.id,
      start: offset(route.start, a),
      end: offset(route.end, b),
      weights: route.controls.map(({ x, y }) => ((x - a.x) * dx + (y - a.y) * dy) / length ** 2),
      distances: route.controls.map(({ x, y }) => ((y - a.y) * dx - (x - a.x) * dy) / length),
    },
  };
}

function machine(box: Box, emphasis: Emphasis): ElementDefinition {
  const { name, badge, status, oneOf } = box.node;
  const flags = classes({
    error: badge?.severity === 'error',
    warning: badge?.severity === 'warning',
    absent: status === 'never-joined' || oneOf !== undefined || emphasis.marks?.get(name) === 'removed',
    blamed: emphasis.blamed.has(name),
    chosen: isSelected(name, emphasis),
    faded: isFaded(box, emphasis),
  });
  return shape(anchorOf(box), { machine: name }, ['machine', box.form, ...flags]);
}

function apiElements({ api, boxes }: Scene, { marks }: Emphasis): ElementDefinition[] {
  if (!api) return [];
  const anchor = { ...api, id: 'api' };
  const servers = boxes.filter(
    ({ node, y }) =>
      node.roles.includes('control-plane') && y === boxes[0]?.y && marks?.get(node.name) !== 'removed',
  );
  return [
    shape(anchor, {}, ['anchor']),
    ...servers.map((box) => curve(anchor, anchorOf(box), drop(api, box), {}, ['api'])),
  ];
}

/** Joins the cards of etcd members that stand side by side. */
function etcdElements({ boxes }: Scene, { members }: EtcdView): ElementDefinition[] {
  const states = new Map(members.map((member) => [member.machine, member.state]));
  return boxes.flatMap((right, index) => {
    const left = boxes[index - 1];
    if (left?.y !== right.y || right.form !== 'card') return [];
    const ends = [left, right].map(({ node }) => states.get(node.name));
    if (ends.includes(undefined)) return [];
    const y = bottomOf(left) - ETCD_LINE * left.scale;
    const start = { x: left.x + left.width, y };
    const route = { start, controls: [{ x: (start.x + right.x) / 2, y }], end: { x: right.x, y } };
    const flags = classes({
      healthy: ends.every((state) => state === 'healthy'),
      broken: ends.includes('down'),
    });
    return [curve(anchorOf(left), anchorOf(right), route, {}, ['etcd', ...flags])];
  });
}

function linkElements(scene: Scene, { links, bundles }: DrawnLinks, emphasis: Emphasis): ElementDefinition[] {
  const route = router(scene);
  const byName = new Map(scene.boxes.map((box) => [box.node.name, box]));
  const single = links.flatMap((link) => {
    const { from, to, state } = link;
    const [a, b] = [byName.get(from), byName.get(to)];
    const selectedEnds = [from, to].filter((name) => isSelected(name, emphasis)).length;
    const chosen = selectedEnds === (emphasis.peer ? 2 : 1);
    const isFine = state === 'agrees' || state === 'measured';
    if (!a || !b || (emphasis.problemsOnly && isFine && !chosen)) return [];
    const flags = classes({ chosen, alone: selectedEnds === 2, faded: emphasis.node !== null && !chosen });
    const names = [state, 'link', ...flags, ...arrow(wayOf(link))];
    return [curve(anchorOf(a), anchorOf(b), route.toMachine(a, b), { from, to }, names)];
  });
  const bundled = bundles.flatMap(({ from, frame, state, way }) => {
    const box = byName.get(from);
    if (!box) return [];
    const names = [state, 'bundle', ...classes({ chosen: isSelected(from, emphasis) }), ...arrow(way)];
    return [curve(anchorOf(box), portAnchor(frame), route.toGroup(box, frame), { machine: from }, names)];
  });
  return [...single, ...bundled];
}

export function toElements(scene: Scene, etcd: EtcdView, drawn: DrawnLinks, emphasis: Emphasis) {
  return [
    ...scene.frames.flatMap((frame) => [
      shape(frame, {}, ['frame']),
      shape(portAnchor(frame), {}, ['anchor']),
    ]),
    ...scene.boxes.map((box) => machine(box, emphasis)),
    ...apiElements(scene, emphasis),
    ...etcdElements(scene, etcd),
    ...linkElements(scene, drawn, emphasis),
  ];
}
