import { ENTRY_TITLES } from './entries';
import { NodeLink } from '@/components/nodes/node-link';
import { CappedList } from '@/components/ui/capped-list';
import { Card, Facts } from '@/components/ui/section';
import { ENTRY_KINDS, type Difference, type LinkEvidence } from '@/lib/topology/links/link-evidence';
import { unique } from '@/lib/util/collections';
import { count, list } from '@/lib/util/words';

const keyOf = ({ host, peer, kind, expected }: Difference) => [host, peer, kind, expected].join('\n');

function Row({ host, peer, kind, expected, actual }: Difference) {
  return (
    <div className="grid gap-x-4 gap-y-1 border-t py-2 text-[13px] @lg:grid-cols-[1fr_2fr]">
      <p className="wrap-anywhere">
        {ENTRY_TITLES[kind]} on <NodeLink name={host} />
        {peer && `, for ${peer}`}
      </p>
      <Facts
        rows={[
          [
            'Expected',
            <code key="expected" className="text-xs">
              {expected}
            </code>,
          ],
          [
            'Actual',
            <code key="actual" className="text-xs text-error">
              {actual ?? 'missing'}
            </code>,
          ],
        ]}
      />
    </div>
  );
}

export function DifferenceList({ differences }: { differences: Difference[] }) {
  return (
    <CappedList items={differences} most={8} className="@container empty:hidden">
      {(difference) => <Row key={keyOf(difference)} {...difference} />}
    </CappedList>
  );
}

/** Where hosts differ from what they should hold. */
export function Differences({ compared, differences }: LinkEvidence) {
  const hosts = unique([...Object.values(compared).flat(), ...differences.map(({ host }) => host)]);
  if (hosts.length === 0) return null;
  const kinds = ENTRY_KINDS.filter((kind) => compared[kind].length > 0).map(
    (kind) => `${ENTRY_TITLES[kind]} on ${count(compared[kind].length, 'host')}`,
  );
  return (
    <Card
      title="Expected against actual"
      aside={differences.length > 0 ? count(differences.length, 'difference') : 'No difference found'}
    >
      {kinds.length > 0 && <p className="text-[13px] text-muted">Compared: {list(kinds, kinds.length)}.</p>}
      <DifferenceList differences={differences} />
    </Card>
  );
}
