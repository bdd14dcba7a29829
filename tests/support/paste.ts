import { combine } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { FactKind } from '@/lib/evidence/facts';
import { parseFile } from '@/lib/parse/file';
import { analyse } from '@/lib/report/analyse';
import { withSafeFixes } from './fix-rules';
import { NOW } from './objects';

export const evidenceOf = (text: string, name = 'paste.txt') =>
  parseFile(name, new TextEncoder().encode(text));

/** The facts of one kind in a text, each with the host that it describes and no other origin. */
export function factsIn(text: string, kind: FactKind, name?: string) {
  return new FactIndex(evidenceOf(text, name)).all(kind).map(({ origin, fieldOrigins, ...fact }) => ({
    ...fact,
    line: undefined,
    ...(origin.host && { on: origin.host }),
  }));
}

export const isWhole = (text: string, kind: FactKind, scope?: string) =>
  evidenceOf(text).observations.some((seen) => seen.kind === kind && seen.whole && seen.scope === scope);

/** The report on some pastes, each a file of its own. */
export const diagnosePaste = (...texts: string[]) =>
  withSafeFixes(
    analyse(combine(texts.map((text, index) => evidenceOf(text, `paste-${index + 1}.txt`))), {
      now: new Date(NOW),
    }),
  );
