import { expect, test } from 'vitest';
import { order } from '@/lib/evidence/order';
import { stampOf } from '@/lib/parse/logs/stamps';
import { diagnosePaste } from '@/tests/support/paste';

test.each([
  ['2026-12-01T10:00:00+0100 w1 kubelet[8]: E1201 09:00:00.5', '2026-12-01T10:00:00+0100'],
  ['Dec  1 10:00:00 w1 kubelet[8]: x', '--12-01T10:00:00'],
  ['E1201 10:00:00.123456     811 run.go:74] x', '--12-01T10:00:00.123'],
  ['2026-12-01 10:00:00.500 [INFO][8] startup.go 1: x', '2026-12-01T10:00:00.500'],
  ['time="2026-12-01T10:00:00Z" level=fatal', '2026-12-01T10:00:00Z'],
  ['{"level":"warn","ts":"2026-12-01T10:00:00.1Z","msg":"x"}', '2026-12-01T10:00:00.1Z'],
  ['[   12.345678] vxlan: x', undefined],
  ['Since 10 10:00:00 it fails', undefined],
])('%s is stamped %s', (line, stamp) => expect(stampOf(line)).toBe(stamp));

const at = (loggedAt?: string, more = {}) => ({
  source: 'a',
  locator: 'x',
  host: 'w1',
  time: null,
  loggedAt,
  ...more,
});
const OTHER = { source: 'b' };

test.each([
  ['zones', at('2026-12-01T10:30:00+0100'), at('2026-12-01T10:00:00Z', OTHER), 'before'],
  ['a new year', at('--01-01T00:00:01'), at('--12-31T23:59:59', OTHER), 'after'],
  [
    'a stamp with a year beside one without',
    at('2026-12-01T10:00:00Z'),
    at('--12-01T09:00:00', OTHER),
    'after',
  ],
  [
    "two hosts' wall clocks",
    at('--12-01T10:00:00'),
    at('--12-01T09:00:00', { ...OTHER, host: 'w2' }),
    'unknown',
  ],
  [
    'a line and a read',
    at('2026-12-01T10:00:00Z'),
    at(undefined, { ...OTHER, time: '2026-12-01T09:00:00Z' }),
    'after',
  ],
  ['one second of a log', at('--12-01T10:00:00', { line: 2 }), at('--12-01T10:00:00', { line: 1 }), 'after'],
  ['two undated files', at(undefined, { line: 9 }), at(undefined, { ...OTHER, line: 1 }), 'unknown'],
])('%s', (_, a, b, expected) => {
  expect([order(a, b), order(b, a)]).toEqual([
    expected,
    { before: 'after', after: 'before' }[expected] ?? expected,
  ]);
});

const REFUSED = 'failed to run Kubelet: running with swap on is not supported, please disable swap!';
const journal = (flags: string, ...lines: string[]) =>
  [`root@w1:~# journalctl ${flags} -u kubelet`, ...lines].join('\n');
const swapIn = (...texts: string[]) =>
  diagnosePaste(...texts).findings.find(({ check }) => check === 'swap-enabled')?.certainty;

test('within one second, a reversed journal still has its newest line first', () => {
  const [refused, started] = [REFUSED, '"Started kubelet"'].map(
    (text) => `Dec 01 10:00:00 w1 kubelet[8]: ${text}`,
  );
  expect([swapIn(journal('-r', started, refused)), swapIn(journal('', started, refused))]).toEqual([
    undefined,
    'certain',
  ]);
});

test('a fault is only likely beside a recovery of unknown order, or in prose', () => {
  expect(swapIn(journal('-o cat', REFUSED))).toBe('certain');
  expect(swapIn(journal('-o cat', REFUSED), journal('-o cat', '"Started kubelet"'))).toBe('likely');
  expect(swapIn('It is not the usual "running with swap on is not supported" error.')).toBe('likely');
});
