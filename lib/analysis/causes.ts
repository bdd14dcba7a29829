import { unique } from '@/lib/util/collections';
import type { Check } from '@/lib/checks/check';

/** The checks whose findings can explain this one's, the most direct first. */
export function explainersOf(check: Check, checks: readonly Check[]): Check[] {
  const named = (check.explainedBy ?? []).flatMap((id) => checks.filter((other) => other.id === id));
  const breaking = (check.showsLossOf ?? []).flatMap((lost) =>
    checks.filter((other) => other !== check && other.breaks?.includes(lost)),
  );
  return unique([...named, ...breaking]);
}
