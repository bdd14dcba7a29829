import { expect, it } from 'vitest';
import { outdates } from '@/lib/topology/host-network';

const at = (source: string, line: number, time: string | null = null) => ({
  origin: { source, locator: '', host: 'w1', line, time },
});
const [EARLY, LATE] = ['2024-03-01T10:00:00Z', '2024-03-01T11:00:00Z'];

it.each([
  ['below it in a paste', at('paste', 9), at('paste', 1), true],
  ['above it in a paste', at('paste', 1), at('paste', 9), false],
  ['in another paste', at('other', 9), at('paste', 1), false],
  ['below it in one host report', at('report', 9, EARLY), at('report', 1, EARLY), false],
  ['in a later report', at('other', 1, LATE), at('report', 9, EARLY), true],
])('weighs a state against a message %s', (_, said, state, expected) =>
  expect(outdates(said, state)).toBe(expected),
);
