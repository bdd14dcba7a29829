import { printable } from '@/lib/report/printable';
import { formatNumber } from '@/lib/util/words';

/** Also how long a read may take with no line at all. */
const INTERVAL_MS = 200;
const CLEAR_LINE = '\r\x1b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>;

/** Shows on a terminal which file `read` is at, and leaves no trace. */
export async function withProgress<T>(
  read: (onFile: (name: string) => void) => Promise<T>,
  terminal: Terminal = process.stderr,
): Promise<T> {
  let [files, shownAt, isShown] = [0, Date.now(), false];
  try {
    return await read((name) => {
      files++;
      if (!terminal.isTTY || Date.now() - shownAt < INTERVAL_MS) return;
      [shownAt, isShown] = [Date.now(), true];
      const line = printable(`Reading file ${formatNumber(files)}: ${name}`);
      terminal.write(CLEAR_LINE + line.slice(0, (terminal.columns || 80) - 1));
    });
  } finally {
    if (isShown) terminal.write(CLEAR_LINE);
  }
}
