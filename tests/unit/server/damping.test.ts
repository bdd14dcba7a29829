import { expect, test } from 'vitest';
import { faultsOf } from '@/lib/report/faults';
import { Damper } from '@/lib/server/damper';
import { Flaps } from '@/lib/server/flaps';

const HOLD = 30_000;
const fault = (id: string, more = {}) =>
  faultsOf({
    id,
    check: id.split(':')[0],
    severity: 'error',
    title: id,
    nodes: ['w1'],
    causedBy: null,
    ...more,
  });
const DOWN = fault('node-not-ready:w1');

/** Each step is a time and the faults at that time. */
function newsOf(steps, damper = new Damper([], HOLD)) {
  return steps.flatMap(([now, faults, dismissed = []]) =>
    Object.entries(damper.see(faults, dismissed, now)).flatMap(([word, some]) =>
      some.map(({ finding }) => `${now} ${word} ${finding.id}`),
    ),
  );
}

test('sixty changes are one error and one end', () => {
  const flapping = Array.from({ length: 60 }, (_, n) => [n * 1000, n % 2 ? [] : DOWN]);
  expect(newsOf([...flapping, [88_999, []], [89_000, []]])).toEqual([
    '6000 appeared node-not-ready:w1',
    '89000 cleared node-not-ready:w1',
  ]);
});

test('a blip is no news', () => {
  expect(
    newsOf([
      [0, DOWN],
      [110, []],
      [5000, []],
      [60_000, []],
    ]),
  ).toEqual([]);
});

test('it says when to look again', () => {
  const damper = new Damper([], HOLD);
  const dueAfter = (now: number, faults) => (damper.see(faults, [], now), damper.dueAt);
  expect([dueAfter(0, DOWN), dueAfter(5000, DOWN), dueAfter(6000, []), dueAfter(36_000, [])]).toEqual([
    5000,
    Infinity,
    36_000,
    Infinity,
  ]);
});

test('what is muted, explained or unconfirmed has not cleared, and what is dismissed says so', () => {
  const as = (more: object) => fault('node-not-ready:w1', more);
  const steps = [
    [0, as({ muted: {} })],
    [100_000, as({ causedBy: 'x' })],
    [200_000, as({ unconfirmed: {} })],
    [300_000, as({ unconfirmed: {} })],
    [300_001, [], [DOWN[0].key]],
  ];
  expect(newsOf(steps, new Damper(DOWN, HOLD))).toEqual(['300001 dismissed node-not-ready:w1']);
});

test("of warnings only a certificate's end is news, and its expiry is not its repair", () => {
  const expiring = fault('control-plane-certs-expired:expiring', { severity: 'warning' });
  const expired = fault('control-plane-certs-expired:expired');
  const both = [...expiring, ...fault('node-config-drift:w1', { severity: 'warning' })];
  expect(
    newsOf([
      [0, both],
      [5000, both],
      [9000, expired],
      [14_000, expired],
      [99_000, expired],
    ]),
  ).toEqual([
    '5000 appeared control-plane-certs-expired:expiring',
    '14000 appeared control-plane-certs-expired:expired',
  ]);
});

test('a state that keeps coming back is stored twice, and again once it has lasted', () => {
  const flaps = new Flaps(HOLD);
  const isStored = (digest: string, now: number) => {
    const twin = flaps.enter(digest, now);
    if (twin) expect(twin.snapshot.digest).toBe(digest);
    else flaps.stored({ id: `${now}`, createdAt: '', digest }, now);
    return !twin;
  };
  const times = Array.from({ length: 60 }, (_, n) => n * 2000);
  expect(times.filter((now, n) => isStored('ab'[n % 2], now))).toEqual([0, 2000, 4000, 6000]);
  expect([isStored('b', 147_999), isStored('b', 148_000), isStored('a', 150_000)]).toEqual([
    false,
    true,
    true,
  ]);
});
