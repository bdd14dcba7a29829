import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { linksIn, linksToDraw, MOST_LINES } from '@/components/map/drawn-links';
import type { Point, Rect } from '@/components/map/grid';
import { layOut, MOST_CARDS } from '@/components/map/layout';
import { router, type Route } from '@/components/map/routes';
import { fitted, isInView } from '@/components/map/viewport';
import type { Report } from '@/lib/report/report';
import type { ClusterShape } from '@/tests/support/cluster';
import { diagnose } from '@/tests/support/diagnose';
import { advertise, goSilent } from '@/tests/support/faults';

const healthy = (shape: ClusterShape) => diagnose(() => {}, { pods: 0, ...shape });

const shapes = fc.record({
  masters: fc.integer({ min: 0, max: 9 }),
  workers: fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 45 })),
  zones: fc.integer({ min: 0, max: 8 }).map((n) => Array.from({ length: n }, (_, zone) => `zone-${zone}`)),
  dualStack: fc.boolean(),
  stackedEtcd: fc.boolean(),
});

const forAnyCluster = (holds: (report: Report) => void) =>
  fc.assert(
    fc.property(shapes, (shape) => holds(healthy(shape))),
    { seed: 2, numRuns: 30 },
  );

const inside = ({ x, y }: Point, rect: Rect) =>
  x > rect.x + 0.01 && x < rect.x + rect.width - 0.01 && y > rect.y + 0.01 && y < rect.y + rect.height - 0.01;

const intersect = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const between = (a: Point, b: Point, t = 0.5) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });

/** Points on the curve that Cytoscape draws: quadratic pieces that meet halfway between controls. */
function trace({ start, controls, end }: Route): Point[] {
  return controls.flatMap((control, index) => {
    const [previous, next] = [controls[index - 1], controls[index + 1]];
    const from = previous ? between(previous, control) : start;
    const to = next ? between(control, next) : end;
    return Array.from({ length: 21 }, (_, step) =>
      between(between(from, control, step / 20), between(control, to, step / 20), step / 20),
    );
  });
}

const positions = (report: Report) =>
  Object.fromEntries(layOut(report).boxes.map(({ node, x, y }) => [node.name, [x, y]]));

describe('layout', { timeout: 60_000 }, () => {
  test('gives every machine a place of its own, inside the fitted window', () =>
    forAnyCluster((report) => {
      const { boxes, frames, bounds } = layOut(report);
      const window = { width: 900, height: 500 };
      expect(boxes.map(({ node }) => node.name).sort()).toEqual(report.nodes.map(({ name }) => name).sort());
      for (const rects of [boxes, frames]) {
        expect(rects.filter((a) => rects.some((b) => a !== b && intersect(a, b)))).toEqual([]);
        expect(rects.filter((rect) => !isInView(rect, window, fitted(bounds, window)))).toEqual([]);
      }
    }));

  test('moves nothing when states or the order of nodes change', () => {
    const faulty = diagnose((cluster) => {
      advertise(cluster, '10.0.2.15', 'worker-3');
      goSilent(cluster.node('worker-1'));
    });
    expect(positions({ ...faulty, nodes: faulty.nodes.toReversed() })).toEqual(positions(healthy({})));
  });

  test('draws workers as cards up to the limit and as tiles above it; masters stay cards', () => {
    const forms = (workers: number) => layOut(healthy({ masters: 1, workers })).boxes.map(({ form }) => form);
    expect(new Set(forms(MOST_CARDS - 1))).toEqual(new Set(['card']));
    expect(forms(MOST_CARDS)).toEqual(['card', ...Array(MOST_CARDS).fill('tile')]);
  });

  test('groups workers by zone, else by subnet, below the control plane and etcd', () => {
    const groups = (shape: ClusterShape) =>
      layOut(healthy(shape)).frames.map(({ group }) => group.place ?? group.kind);
    expect(groups({ zones: ['b', 'a'], stackedEtcd: false })).toEqual(['control-plane', 'etcd', 'a', 'b']);
    expect(groups({ workers: 210 })).toEqual(['control-plane', '192.168.56.0/24', '192.168.57.0/24']);
  });
});

const drawn = (report: Report, node: string | null = null, peer: string | null = null) =>
  linksToDraw(report, layOut(report), node, peer);

describe('links', { timeout: 60_000 }, () => {
  test('never run through a machine', () =>
    forAnyCluster((report) => {
      const scene = layOut(report);
      const { boxes, frames, dense } = scene;
      const route = router(scene);
      const routes = boxes
        .filter((_, index) => !dense || index % 7 === 0)
        .flatMap((from) => [
          ...boxes.filter((to) => to !== from).map((to) => route.toMachine(from, to)),
          ...(dense ? frames : []).map((frame) => route.toGroup(from, frame)),
        ]);
      const crosses = (way: Route) => trace(way).some((point) => boxes.some((box) => inside(point, box)));
      expect(routes.filter(crosses)).toEqual([]);
    }));

  test('a small cluster has each of its links once', () => {
    expect(drawn(healthy({})).links).toHaveLength((8 * 7) / 2);
  });

  test("a large one shows the selection's links, or else the broken ones, bundled by group", () => {
    const shape = { workers: 57, zones: ['a', 'b', 'c'] };
    const report = diagnose((cluster) => advertise(cluster, '10.0.2.15', 'worker-3'), shape);
    const lines = ({ links, bundles }: ReturnType<typeof drawn>) => [
      ...links.map(({ state, to }) => `${state} ${to}`),
      ...bundles.map(({ state, size, frame }) => `${state} ${size} in ${frame.group.place}`),
    ];
    expect(lines(drawn(healthy(shape)))).toEqual([]);
    expect(lines(drawn(report)).sort()).toEqual(
      ['18 in c', '19 in a', '19 in b', 'cp-1', 'cp-2', 'cp-3'].map((end) => `broken ${end}`),
    );
    expect(lines(drawn(report, 'worker-1')).filter((line) => !line.startsWith('agrees'))).toEqual([
      'broken worker-3',
    ]);
    expect(lines(drawn(report, 'worker-1', 'worker-2'))).toEqual(['agrees worker-2']);
  });

  test('when hundreds of machines are to blame, the lines are capped and that is said', () => {
    const blamed = Array.from({ length: 400 }, (_, index) => `worker-${index + 1}`);
    const report = diagnose((cluster) => advertise(cluster, '10.0.2.15', ...blamed), {
      workers: 997,
      pods: 0,
    });
    const { links, bundles, cut } = drawn(report);
    expect(cut).toBe(true);
    expect(links.length + bundles.length).toBeLessThan(MOST_LINES + 10);
    expect(linksIn(bundles)).toBeGreaterThan(10_000);
  });
});
