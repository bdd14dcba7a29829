'use client';

import { Network } from 'lucide-react';
import { PoolBar } from './pool-bar';
import { formatBlocks, stretchesOf, usageInWords } from './pool-math';
import { NodeLink } from '@/components/nodes/node-link';
import { useReport } from '@/components/report/report-context';
import { CappedList } from '@/components/ui/capped-list';
import { Notice, Placeholder } from '@/components/ui/notice';
import { Card, Facts } from '@/components/ui/section';
import { StateLabel } from '@/components/ui/tone';
import { VirtualTable, type RowProps } from '@/components/ui/virtual-table';
import type { Gap } from '@/lib/net/blocks';
import { familyOf } from '@/lib/net/range';
import type { AddressBlock, RangeOverlap, ReportNetwork } from '@/lib/report/report';
import { unique } from '@/lib/util/collections';

function overlapInWords({ podRange, other, with: kind }: RangeOverlap): string {
  if (kind === 'services') return `The pod range ${podRange} overlaps the Service range ${other}.`;
  if (kind === 'host') return `The pod range ${podRange} overlaps the hosts at ${other}.`;
  return podRange === other
    ? `${podRange} is held more than once.`
    : `The block ${podRange} overlaps ${other}.`;
}

function BlockRow({ cidr, node, overlaps, row }: AddressBlock & { row: RowProps }) {
  return (
    <tr {...row} className={overlaps ? 'bg-error-soft' : undefined}>
      <td className="font-mono text-xs leading-5">{cidr}</td>
      <td>{node ? <NodeLink name={node} /> : <span className="text-muted">no known machine</span>}</td>
      <td>{overlaps ? <StateLabel tone="error">overlaps another block</StateLabel> : 'held'}</td>
    </tr>
  );
}

function GapRow({ first, last, blocks, row }: Gap & { row: RowProps }) {
  return (
    <tr {...row} className="text-muted">
      <td colSpan={2} className="font-mono text-xs leading-5">
        {first === last ? first : `${first} to ${last}`}
      </td>
      <td>{formatBlocks(blocks)} free</td>
    </tr>
  );
}

function BlockTable({ label, stretches }: { label: string; stretches: (AddressBlock | Gap)[] }) {
  return (
    <VirtualTable
      label={label}
      head={
        <>
          <th className="w-1/3">Block</th>
          <th className="w-1/3">Holder</th>
          <th>State</th>
        </>
      }
      rows={stretches}
      className="-mx-3 max-h-[30rem]"
    >
      {(stretch, row) =>
        'cidr' in stretch ? (
          <BlockRow key={`${stretch.cidr} ${stretch.node}`} {...stretch} row={row} />
        ) : (
          <GapRow key={stretch.first} {...stretch} row={row} />
        )
      }
    </VirtualTable>
  );
}

function Ranges({ podRanges, serviceRanges, hostSubnets, overlaps }: ReportNetwork) {
  const known = (ranges: string[]) =>
    ranges.length > 0 ? <span className="font-mono text-xs">{ranges.join(', ')}</span> : 'not known';
  const compared = podRanges.length > 0 && overlaps.length === 0;
  return (
    <Card title="Ranges" aside={compared && 'No overlap found'}>
      <Facts
        rows={[
          ['Pods', known(podRanges)],
          ['Services', known(serviceRanges)],
          ['Hosts', known(hostSubnets)],
        ]}
      />
      <CappedList items={unique(overlaps.map(overlapInWords))} most={4} className="space-y-1.5 empty:hidden">
        {(sentence) => (
          <Notice key={sentence} tone="warning">
            {sentence}
          </Notice>
        )}
      </CappedList>
    </Card>
  );
}

export function AddressesView() {
  const { network } = useReport();
  const { pools, strayBlocks } = network;
  return (
    <div className="space-y-4 p-5">
      <Ranges {...network} />
      {strayBlocks.length > 0 && (
        <Card title="Blocks outside every known pod range">
          <BlockTable label="Blocks outside" stretches={strayBlocks} />
        </Card>
      )}
      {pools.map((pool) => (
        <Card
          key={pool.cidr}
          title={`IPv${familyOf(pool.cidr)} pod range ${pool.cidr}`}
          aside={`${pool.definedBy} · ${usageInWords(pool)}`}
        >
          <PoolBar pool={pool} />
          <BlockTable label={`Blocks of ${pool.cidr}`} stretches={stretchesOf(pool)} />
        </Card>
      ))}
      {pools.length === 0 && strayBlocks.length === 0 && (
        <Placeholder icon={<Network />} title="No pod blocks to show">
          Nothing that was read gives a node a range of pod addresses.
        </Placeholder>
      )}
    </div>
  );
}
