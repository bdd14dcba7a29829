import type { EventFact } from '@/lib/evidence/facts';
import { WORDINGS } from '@/lib/knowledge/programs';
import { asPattern } from '@/lib/util/words';

const ANY_CLUE = new RegExp(WORDINGS.flatMap(({ clues }) => clues.map(asPattern)).join('|'));
/** A message's point comes early; this also bounds the patterns' work. */
const LONGEST_READ = 2000;

export function eventsIn(
  message: string,
  program: string | undefined,
): Pick<EventFact, 'type' | 'subject' | 'values'>[] {
  if (!ANY_CLUE.test(message)) return [];
  const text = message.slice(0, LONGEST_READ);
  const likely = WORDINGS.filter(
    ({ clues, ownLogOnly, program: own }) =>
      (!ownLogOnly || own === program) && clues.some((clue) => text.includes(clue)),
  );
  const events = likely.flatMap(({ type, pattern }) => {
    if (!pattern) return { type };
    const match = pattern.exec(text);
    return match
      ? { type, subject: match.slice(1).find(Boolean), values: match.groups && { ...match.groups } }
      : [];
  });
  return events.filter(({ type }, index) => events.findIndex((first) => first.type === type) === index);
}
