import { z } from 'zod';

/** Go matches keys in any case, and a null leaves a field at its default. */
function asGoReadsIt(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const set = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(set.map(([key, field]) => [key.toLowerCase(), field]));
}

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text.trim(), asGoReadsIt);
  } catch (error) {
    throw new Error(`${what} is not valid JSON.`, { cause: error });
  }
}

/** Reads one of flannel's JSON documents. The schema's keys are lower case, and its messages name the field. */
export function parseFlannelJson<T>(text: string, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(parseJson(text, what));
  if (parsed.success) return parsed.data;
  throw new Error(`${what} is not valid: ${parsed.error.issues.map(({ message }) => message).join('; ')}.`);
}

export const wholeNumber = (field: string, most: number) => {
  const error = `${field} must be a whole number up to ${most}, without quotes`;
  return z.number({ error }).refine((value) => Number.isInteger(value) && value >= 0 && value <= most, error);
};

/** A string that `canonical` accepts, in its canonical form. */
export const canonicalText = (error: string, canonical: (text: string) => string | undefined) =>
  z.string({ error }).transform(canonical).pipe(z.string({ error }));

export const MAX_VNI = 2 ** 24 - 1;
