import { expect, test } from 'vitest';
import { newRecord } from '@/lib/server/joins/record';
import { pauseFor } from '@/lib/server/joins/watcher';
import type { JoinRecord } from '@/lib/store/join-store';

const MINUTE = 60_000;
const newcomer = {
  name: 'w',
  address: '10.0.0.2',
  role: 'worker',
  method: 'kubeadm',
  replaces: null,
} as const;
const joining: JoinRecord = { ...newRecord('lab', { address: 'lab' }, newcomer), state: 'joining' };
const after = (minutes: number) => Date.parse(joining.createdAt) + minutes * MINUTE;

test('a join is looked at every second, and seldom once it has been left for hours', () => {
  expect(pauseFor(joining, 0, after(90))).toBe(1000);
  expect(pauseFor(joining, 0, after(180))).toBe(30_000);
});

test('a request or a new command makes it brisk again', () => {
  expect(pauseFor(joining, after(179), after(180))).toBe(1000);
  const issued = { first: joining.createdAt, last: new Date(after(179)).toISOString() };
  expect(pauseFor({ ...joining, issued }, 0, after(180))).toBe(1000);
});

test('the token of an ended join is followed briskly for minutes only', () => {
  const ended: JoinRecord = { ...joining, state: 'cancelled', endedAt: new Date(after(60)).toISOString() };
  expect([pauseFor(ended, 0, after(61)), pauseFor(ended, 0, after(70))]).toEqual([1000, 30_000]);
});
