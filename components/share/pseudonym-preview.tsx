import { FindingDetails } from '@/components/findings/finding-body';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import type { Report } from '@/lib/report/report';
import { count } from '@/lib/util/words';

/** A sample of the pseudonymised report, as its reader will get it. */
export function PseudonymPreview({ report: { nodes, findings } }: { report: Report }) {
  const first = findings.at(0);
  return (
    <>
      <section
        aria-label="Preview"
        tabIndex={0}
        className="relative max-h-64 space-y-3.5 overflow-y-auto rounded-lg border p-3 wrap-anywhere"
      >
        <Section title={`Preview: ${count(nodes.length, 'machine')}`}>
          <CappedList
            items={nodes}
            most={9}
            className="grid justify-items-start gap-x-4 text-xs sm:grid-cols-3"
          >
            {({ name, addresses }) => (
              <p key={name}>
                {name} <span className="font-mono text-muted">{addresses.join(', ')}</span>
              </p>
            )}
          </CappedList>
        </Section>
        {first && (
          <>
            <Section title="First finding">
              <p className="font-semibold">{first.title}</p>
              <p className="text-muted">{first.effect}</p>
            </Section>
            <FindingDetails finding={first} />
          </>
        )}
      </section>
      <Notice tone="info">
        <strong className="font-semibold">Kept:</strong> private addresses, numbers, versions and programs’
        own words. Everything else is replaced, in quoted lines too.
      </Notice>
    </>
  );
}
