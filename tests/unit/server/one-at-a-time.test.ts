import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { oneAtATime } from '@/lib/server/one-at-a-time';

test('calls during a run wait for it, and share the next', async () => {
  const finishers: ((result: string) => void)[] = [];
  const run = oneAtATime(() => new Promise<string>((resolve) => finishers.push(resolve)));

  const first = run();
  await turn();
  const later = [run(), run()];
  await turn();
  expect(finishers).toHaveLength(1);

  finishers[0]?.('old');
  await turn();
  finishers[1]?.('new');
  expect(await Promise.all([first, ...later])).toEqual(['old', 'new', 'new']);
  expect(finishers).toHaveLength(2);
});

test('a failed run does not stop the next', async () => {
  let runs = 0;
  const run = oneAtATime(async () => {
    if (++runs === 1) throw new Error('first');
    return runs;
  });
  await expect(run()).rejects.toThrow('first');
  expect(await run()).toBe(2);
});
