import { useAdded, useDestination } from '@/components/evidence/destination';
import { DifferenceList } from '@/components/links/differences';
import { ENTRY_TITLES, heldFor, type Held } from '@/components/links/entries';
import { pingsInWords } from '@/components/links/cells';
import { useReport } from '@/components/report/report-context';
import { Age } from '@/components/ui/age';
import { Section } from '@/components/ui/section';
import { StateLabel, type Tone } from '@/components/ui/tone';
import { measurementOf } from '@/lib/report/links';
import { OUTCOME_WORDS } from '@/lib/report/probe-words';
import type { ReportNode } from '@/lib/report/report';
import { ENTRY_KINDS, type LinkEvidence, type PingFigures } from '@/lib/topology/links/link-evidence';

export type Ends = [ReportNode, ReportNode];

export const ENDS_TABLE =
  'w-full table-fixed text-left text-xs [&_td]:py-1 [&_td]:pr-1 [&_tr]:align-baseline';

const PINGS = { underlay: 'Underlay', overlay: 'Overlay', fullSize: 'Full size' } as const;
const HELD_TONES: Record<Held['state'], Tone> = { matches: 'ok', differs: 'error', 'not seen': 'unknown' };

function toneOf({ result, loss }: PingFigures): Tone {
  if (result === 'not-run') return 'unknown';
  return result === 'answered' && !loss ? 'ok' : 'warning';
}

function Pings({ title, pings }: { title: string; pings: PingFigures | undefined }) {
  return (
    <div className="contents">
      <dt className="text-muted">{title}</dt>
      <dd className="flex gap-2">
        {pings ? <StateLabel tone={toneOf(pings)}>{pingsInWords(pings)}</StateLabel> : 'not sent'}
        {pings?.bytes && <span className="text-muted">{pings.bytes} bytes</span>}
      </dd>
    </div>
  );
}

function LiveAge({ cluster, host }: { cluster: string; host: string }) {
  const times = useAdded(cluster).flatMap((piece) => (piece.host === host ? piece.addedAt : []));
  const newest = times.toSorted().at(-1);
  return newest && <Age time={newest} />;
}

/** An agent's report is not a full one, so only a live cluster's added evidence has its time. */
function ReportAge({ node: { name, hostEvidence } }: { node: ReportNode }) {
  const { cluster } = useDestination();
  if (cluster) return <LiveAge cluster={cluster.name} host={name} />;
  return hostEvidence?.time && <Age time={hostEvidence.time} />;
}

function Direction({ ends: [from, to] }: { ends: Ends }) {
  const report = useReport();
  const probe = measurementOf(report, from.name, to.name);
  const isStale = report.links?.stale.includes(from.name);
  const unprobed = isStale ? 'its probes are too old to count' : 'not probed';
  return (
    <div className="space-y-1 rounded-lg bg-inset px-2.5 py-2 text-xs">
      <p className="flex justify-between gap-3">
        <span className="font-semibold wrap-anywhere">
          From {from.name} to {to.name}
        </span>
        <span className="flex gap-2 text-muted">
          {isStale && <StateLabel tone="warning">stale</StateLabel>}
          {(probe || isStale) && <ReportAge node={from} />}
        </span>
      </p>
      {probe && (
        <dl className="grid grid-cols-[4.5rem_1fr] gap-y-0.5">
          {(['underlay', 'overlay', 'fullSize'] as const).map((kind) => (
            <Pings key={kind} title={PINGS[kind]} pings={probe[kind]} />
          ))}
        </dl>
      )}
      <p className="text-muted first-letter:uppercase">
        {probe ? OUTCOME_WORDS[probe.outcome].meaning : unprobed}.
      </p>
    </div>
  );
}

export function Probes({ ends: [a, b] }: { ends: Ends }) {
  const { measurements = [], stale = [] } = useReport().links ?? {};
  if (measurements.length + stale.length === 0) return null;
  return (
    <Section title="Probes">
      <Direction ends={[a, b]} />
      <Direction ends={[b, a]} />
    </Section>
  );
}

/** What each end holds for the other. A kind that no host showed may be one that this network lacks. */
export function Entries({ links, ends: [a, b] }: { links: LinkEvidence; ends: Ends }) {
  const rows = ENTRY_KINDS.map((kind) => ({
    kind,
    held: [heldFor(links, kind, a.name, b.name), heldFor(links, kind, b.name, a.name)],
  })).filter(
    ({ kind, held }) => links.compared[kind].length > 0 || held.some(({ state }) => state === 'differs'),
  );
  if (rows.length === 0) return null;
  return (
    <Section title="Expected against actual">
      <table className={ENDS_TABLE}>
        <thead>
          <tr>
            <td className="w-20" />
            {[a, b].map(({ name }) => (
              <th key={name} className="py-1 pr-2 font-medium wrap-anywhere">
                On {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ kind, held }) => (
            <tr key={kind} className="border-t">
              <th className="font-normal text-muted">{ENTRY_TITLES[kind]}</th>
              {held.map(({ state }, end) => (
                <td key={end} className="align-middle *:flex">
                  <StateLabel tone={HELD_TONES[state]}>{state}</StateLabel>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <DifferenceList
        differences={rows.flatMap(({ held }) => held.flatMap(({ differences }) => differences))}
      />
    </Section>
  );
}
