import { expect, it, onTestFinished, vi } from 'vitest';
import { withProgress } from '@/lib/cli/progress';

async function written(isTTY: boolean, millisecondsEach: number) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const write = vi.fn();
  await withProgress(
    async (onFile) => {
      for (const name of ['a.log', 'logs/with/a/long/path.log']) {
        vi.advanceTimersByTime(millisecondsEach);
        onFile(name);
      }
    },
    { isTTY, columns: 26, write },
  );
  return write.mock.calls.flat();
}

it('keeps one line of progress on a terminal, and clears it', async () => {
  expect(await written(true, 500)).toEqual([
    '\r\x1b[KReading file 1: a.log',
    '\r\x1b[KReading file 2: logs/with',
    '\r\x1b[K',
  ]);
});

it('writes nothing to a pipe, or for a quick read', async () => {
  expect([await written(false, 500), await written(true, 1)]).toEqual([[], []]);
});
