import { Age } from '@/components/ui/age';
import type { Origin } from '@/lib/evidence/evidence';
import { isPresent, unique } from '@/lib/util/collections';

/** Where and when something was read. */
export function OriginLine({ origin, subject }: { origin: Origin; subject?: string }) {
  const line = origin.line ? `line ${origin.line}` : undefined;
  const parts = unique([subject, origin.host, origin.locator, line].filter(isPresent));
  return (
    <p className="text-[11px] wrap-anywhere text-muted">
      {parts.join(' · ')}
      {origin.time && (
        <>
          {' · '}
          <Age time={origin.time} />
        </>
      )}
    </p>
  );
}
