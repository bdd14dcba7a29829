import { mapStrings, stringsIn } from '@/lib/util/strings';
import { asPattern } from '@/lib/util/words';
import { mask, maskByShape, MASKED, secretsIn } from './mask';

/** A shorter secret may be a word, and is known only beside what gave it away. */
const SHORTEST_ALONE = 8;
const CONTEXT = 4;

/** One pass over them all costs far less than one for each. */
function holdingSecrets(texts: Set<string>): Set<string> {
  const joined = [...texts].join('\n');
  const isSecret = new Uint8Array(joined.length);
  for (const [from, to] of secretsIn(joined)) isSecret.fill(1, from, to);
  let end = -1;
  return new Set(
    [...texts].filter((text) => isSecret.subarray(end + 1, (end += text.length + 1)).includes(1)),
  );
}

/** What to replace by what, for a secret that a sentence or a command of Plumbline's has taken over. */
function replacementsIn(text: string): [found: string, masked: string][] {
  return secretsIn(text).flatMap(([from, to]): [string, string][] => {
    const secret = text.slice(from, to);
    if (secret.includes(MASKED)) return [];
    const before = text.slice(Math.max(0, from - CONTEXT), from);
    const isUnmistakable = secret.length >= SHORTEST_ALONE && /^(?!\/).*[\dA-Z:]/.test(secret);
    return [isUnmistakable ? [secret, MASKED] : [before + secret, before + MASKED]];
  });
}

/**
 * Applies today's masks to what was made under older ones. `evidence` is masked as any input is. The rest, such as a
 * report, holds Plumbline's own commands, so it loses only what was secret in the evidence or looks like a secret.
 */
export function maskedAgain<T extends { evidence: unknown }>(stored: T): T {
  const suspects = holdingSecrets(stringsIn(stored, 'sketch'));
  if (suspects.size === 0) return stored;
  const replacements = new Map<string, string>();
  function asInput(text: string, field?: string): string {
    // A hint is Plumbline's own advice.
    if (!suspects.has(text) || field === 'hint') return text;
    for (const pair of replacementsIn(text)) replacements.set(...pair);
    return mask(text);
  }
  const evidence = mapStrings(stored.evidence, asInput, asInput);

  const longestFirst = [...replacements.keys()].sort((a, b) => b.length - a.length);
  const known = new RegExp(longestFirst.map(asPattern).join('|') || '(?!)', 'g');
  function asOwn(text: string): string {
    const rest = text.replace(known, (found) => replacements.get(found) ?? MASKED);
    return suspects.has(text) ? maskByShape(rest) : rest;
  }
  return mapStrings({ ...stored, evidence }, asOwn, asOwn);
}
