import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = 'tests/fixtures/leaks';

/** Pastes whose secrets all hold "canary", and whose names all hold "zorblax" or "quuxcorp". */
export const LEAKS = readdirSync(FOLDER).map((name) => ({
  name,
  text: readFileSync(`${FOLDER}/${name}`, 'utf8'),
}));

export const SECRET = /canary/i;
/** What pseudonyms must hide in them besides: the names, a public network and a MAC. */
export const PRIVATE = /canary|zorblax|quuxcorp|24\D24\D44|e04c68a1b7/i;
