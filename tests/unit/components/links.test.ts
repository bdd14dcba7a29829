import { expect, test } from 'vitest';
import { bandsOf, MOST_PULLED_OUT, openCell, PAGE_SIZE, type Band } from '@/components/links/bands';
import { cellOf, pingsInWords, tallyInWords, tallyOf } from '@/components/links/cells';
import { heldFor } from '@/components/links/entries';
import { linkBetween } from '@/lib/report/links';
import type { Report } from '@/lib/report/report';
import type { LinkEvidence } from '@/lib/topology/links/link-evidence';
import { diagnose } from '@/tests/support/diagnose';
import { advertise } from '@/tests/support/faults';

const NOTHING: LinkEvidence = {
  measurements: [],
  stale: [],
  compared: { route: [], neighbour: [], fdb: [], port: [], mtu: [] },
  differences: [],
};

/** The first `faulty` workers advertise one address, and each node has probed the one 31 places on. */
function probed(size: number, faulty: number): Report {
  const names = Array.from({ length: faulty }, (_, index) => `worker-${index + 1}`);
  const report = diagnose((cluster) => faulty > 0 && advertise(cluster, '10.0.2.15', ...names), {
    masters: 1,
    workers: size - 1,
    pods: 0,
    zones: ['a', 'b', 'c'],
  });
  const measurements = report.nodes.map(({ name }, index) => ({
    from: name,
    to: report.nodes[(index + 31) % size].name,
    outcome: 'passed' as const,
    overlay: { result: 'answered' as const, loss: 0, rttMs: index },
  }));
  return { ...report, links: { ...NOTHING, measurements } };
}

const labels = (bands: Band[]) => bands.map(({ label }) => label);
const namesIn = (bands: Band[]) => bands.flatMap(({ nodes }) => nodes.map(({ name }) => name));

test.each([
  [3, 1, ['cp-1', 'worker-1', 'worker-2']],
  [60, 0, ['cp-1', 'a', 'b', 'c']],
  [400, 1, ['worker-1', 'cp-1', 'a', 'b', 'c']],
])('%i nodes with %i at fault have the bands %j', (size, faulty, expected) => {
  const report = probed(size, faulty);
  expect(labels(bandsOf(report))).toEqual(expected);
  expect(namesIn(bandsOf(report)).sort()).toEqual(report.nodes.map(({ name }) => name).sort());
});

test('nodes at fault are stripes, and each cell counts what a walk over its pairs finds', () => {
  const report = probed(60, 9);
  const bands = bandsOf(report);
  expect(bands[MOST_PULLED_OUT]).toMatchObject({ label: 'Others at fault', nodes: { length: 3 } });
  for (const [y, row] of bands.entries()) {
    for (const [x, column] of bands.entries()) {
      const walked = row.nodes.flatMap((from, index) =>
        column.nodes.slice(x === y ? index : 0).flatMap((to) => linkBetween(report, from, to)?.state ?? []),
      );
      const tally = tallyOf(report, row.nodes, column.nodes);
      expect(tally.flatMap(({ state, links }) => Array(links).fill(state)).sort()).toEqual(walked.sort());
      expect(walked.filter((state) => (state === 'broken') !== Math.min(x, y) <= MOST_PULLED_OUT)).toEqual(
        [],
      );
    }
  }
});

test('a pair has one state, and each direction the figures of its own probe', () => {
  const report = probed(12, 0);
  const bands = bandsOf(report);
  const link = { state: 'measured' };
  expect(cellOf(report, bands[2], bands[9])).toMatchObject({ link, pings: { rttMs: 2 } });
  expect(cellOf(report, bands[9], bands[2])).toMatchObject({ link, pings: undefined });
  expect(cellOf(report, bands[2], bands[3])).toMatchObject({ link: { state: 'agrees' } });
});

test('an opened cell starts with what was probed, and its pages hold every node once', () => {
  const report = probed(400, 0);
  const [, a, b] = bandsOf(report);
  const { rows, columns } = openCell(report, [a, b], [3, 1]);
  const cells = rows.bands.flatMap((row) => columns.bands.map((column) => cellOf(report, row, column)));
  expect(cells).toHaveLength(PAGE_SIZE ** 2);
  expect(cells.filter((cell) => cell.kind === 'pair' && cell.pings)).toHaveLength(PAGE_SIZE);

  const pages = Array.from({ length: columns.total }, (_, page) => openCell(report, [a, b], [3, page + 1]));
  expect(namesIn(pages.flatMap((page) => page.columns.bands)).sort()).toEqual(namesIn([b]).sort());
  expect(openCell(report, [a, b], [-4, 99])).toMatchObject({ rows: { number: 1 }, columns: { number: 7 } });
});

test.each([
  ['route', 'w1', 'w2', 'differs'],
  ['route', 'w1', 'w3', 'matches'],
  ['route', 'w2', 'w1', 'not seen'],
  ['mtu', 'w1', 'w3', 'differs'],
] as const)('the %s on %s for %s: %s', (kind, host, peer, state) => {
  const links: LinkEvidence = {
    ...NOTHING,
    compared: { ...NOTHING.compared, route: ['w1'] },
    differences: [
      { host: 'w1', peer: 'w2', kind: 'route', expected: '10.244.2.0/24', actual: null },
      { host: 'w1', peer: null, kind: 'mtu', expected: 'at most 1350', actual: '1450' },
    ],
  };
  expect(heldFor(links, kind, host, peer).state).toBe(state);
});

test('figures and counts read as words', () => {
  expect(pingsInWords({ result: 'answered', loss: 0.4, rttMs: 12.6 })).toBe('13 ms, 40% lost');
  expect(pingsInWords({ result: 'timeout', loss: 1 })).toBe('no answer');
  expect(tallyInWords([{ state: 'agrees', links: 1 }])).toBe('1 only agrees');
});
