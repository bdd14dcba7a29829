import { memoiseRecent } from './memoise';

const parsed = memoiseRecent((time) => Date.parse(time) || 0, 50_000);

/** Zero for a time that is not known. Evidence repeats the same few times very often. */
export const millisecondsOf = (time: string | null | undefined): number => (time ? parsed(time) : 0);
