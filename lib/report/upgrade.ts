/** What was stored or exported is read through `upgrade`, so that today's types need not know the earlier ones. */

/** `gist` is what a timeline keeps of a report, and `join` a join's record. */
export type Shape = 'evidence' | 'report' | 'gist' | 'join';

/** Takes each shape from one format to the next. A shape that stays as it was is handed back. */
export type Step = Record<Shape, (older: unknown) => unknown>;

/**
 * The first takes format 1 to format 2, and so on. Add one when what is stored can no longer be read as today's types,
 * which raises the format. Never change a released step.
 */
export const STEPS: Step[] = [];

export const storedFormat = (): number => STEPS.length + 1;

/** `what` begins the sentence: "The snapshot file". */
export function refuseNewer(format: number, what: string): void {
  if (format > storedFormat())
    throw new Error(
      `${what} has format ${format}, and this version reads up to ${storedFormat()}. Upgrade Plumbline.`,
    );
}

export function upgrade<T>(shape: Shape, format: number, stored: unknown): T {
  refuseNewer(format, `The stored ${shape}`);
  return STEPS.slice(format - 1).reduce((value, step) => step[shape](value), stored) as T;
}
