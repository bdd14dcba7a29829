import { destination, pino, stdTimeFunctions } from 'pino';

/** One JSON object a line, on standard error. Written at once, so that a crash loses none. */
export const log = pino(
  { base: undefined, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
  destination({ dest: 2, sync: true }).on('error', () => {}),
);
