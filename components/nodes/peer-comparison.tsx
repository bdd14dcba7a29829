'use client';

import clsx from 'clsx';
import { useReport } from '@/components/report/report-context';
import { Section } from '@/components/ui/section';
import { ToneIcon } from '@/components/ui/tone';
import type { ComparedSetting } from '@/lib/report/report';
import { groupBy } from '@/lib/util/collections';
import { count, who } from '@/lib/util/words';

type Value = ComparedSetting['values'][number];

interface Row extends Pick<ComparedSetting, 'group' | 'name'> {
  own: Value;
  peers: Value[];
}

function rowsFor(machine: string, comparison: ComparedSetting[]): Row[] {
  return comparison.flatMap(({ group, name, values }) => {
    const own = values.find(({ nodes }) => nodes.includes(machine));
    const peers = values
      .map((value) => ({ ...value, nodes: value.nodes.filter((node) => node !== machine) }))
      .filter(({ nodes }) => nodes.length > 0);
    return own && peers.length > 0 ? [{ group, name, own, peers }] : [];
  });
}

const agrees = ({ own, peers }: Row) => peers.every(({ value }) => value === own.value);

function Shown({ value, odd }: Value) {
  return (
    <span className={clsx('font-mono', odd && 'font-semibold text-warning')}>
      {odd && <ToneIcon tone="warning" className="mr-1 inline size-3 align-[-1px]" />}
      {value}
    </span>
  );
}

function Peers({ row }: { row: Row }) {
  if (agrees(row)) return <span className="text-muted">same</span>;
  return row.peers.map((peer) => (
    <p key={peer.value}>
      <Shown {...peer} /> <span className="text-muted">on {who(peer.nodes.map((name) => ({ name })))}</span>
    </p>
  ));
}

function Table({ rows }: { rows: Row[] }) {
  return (
    <table className="w-full table-fixed text-left text-xs wrap-anywhere [&_td]:border-t [&_td]:py-1 [&_td]:pr-2 [&_td]:align-top">
      <thead className="text-muted [&_th]:pb-1 [&_th]:font-medium">
        <tr>
          <th className="w-2/5">Setting</th>
          <th>Here</th>
          <th>Peers</th>
        </tr>
      </thead>
      {[...groupBy(rows, ({ group }) => group)].map(([group, some]) => (
        <tbody key={group}>
          <tr>
            <th scope="rowgroup" colSpan={3} className="pt-1.5 pb-1 font-semibold">
              {group}
            </th>
          </tr>
          {some.map((row) => (
            <tr key={row.name} data-odd={row.own.odd}>
              <td>{row.name}</td>
              <td>
                <Shown {...row.own} />
              </td>
              <td>
                <Peers row={row} />
              </td>
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

/** The settings in which a machine differs from others, and on request those in which it does not. */
export function PeerComparison({ name }: { name: string }) {
  const rows = rowsFor(name, useReport().comparison);
  if (rows.length === 0) return null;
  const same = rows.filter(agrees);
  const different = rows.filter((row) => !agrees(row));
  return (
    <Section title="Compared with its peers">
      {different.length > 0 && <Table rows={different} />}
      {same.length > 0 && (
        <details>
          <summary className="py-0.5 text-[13px] text-muted hover:text-ink">
            The same as its peers in {count(same.length, 'setting')}
          </summary>
          <Table rows={same} />
        </details>
      )}
    </Section>
  );
}
