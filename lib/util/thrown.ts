/** What was thrown and in which function, for a report. The message is left out, since it may quote a secret. */
export function kindOf(error: unknown): string {
  if (!(error instanceof Error)) return 'an unknown error';
  const place = /^\s+at (?:async )?([\w.#]+) \(/m.exec(error.stack ?? '')?.[1];
  return place ? `${error.name} in ${place}` : error.name;
}
