'use client';

import clsx from 'clsx';
import { PoolBar } from './pool-bar';
import { formatBlocks, freeBlocksIn, usageInWords } from './pool-math';
import { shortNames } from '@/components/nodes/short-names';
import { useReport } from '@/components/report/report-context';
import { useSelection, useView } from '@/components/report/view-state';
import { StateLabel, ToneIcon } from '@/components/ui/tone';
import type { AddressPool } from '@/lib/report/report';
import { count, list } from '@/lib/util/words';

const MOST_CHIPS = 9;
const MOST_POOLS = 2;

function BlockChips({ pool }: { pool: AddressPool }) {
  const labels = shortNames(useReport().nodes);
  const { node: selected, select } = useSelection();
  const free = freeBlocksIn(pool);
  if (pool.blocks.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-1 text-[11px] whitespace-nowrap">
      {pool.blocks.map(({ cidr, node, overlaps }) => (
        <button
          key={`${cidr} ${node}`}
          type="button"
          disabled={!node}
          title={`${cidr}${overlaps ? ' overlaps another block' : ''}`}
          onClick={() => node && select.node(node)}
          className={clsx(
            'min-w-20 rounded-md border px-1.5 py-1',
            overlaps ? 'bg-error-soft text-error' : 'bg-accent-soft text-accent',
            node && node === selected ? 'border-current' : 'border-transparent',
          )}
        >
          <span className="flex items-center justify-center gap-1 font-semibold text-ink">
            {overlaps && <ToneIcon tone="error" className="size-3" />}
            <span className="truncate">{node ? labels.get(node) : 'unknown holder'}</span>
          </span>
          <span className="block truncate font-mono tracking-tighter">{cidr}</span>
        </button>
      ))}
      {free !== null && free > 0 && (
        <p className="grid flex-1 place-items-center rounded-md border bg-ground px-2 py-1 text-muted">
          {formatBlocks(free)} free
        </p>
      )}
    </div>
  );
}

export function PodRangeStrip() {
  const { pools, strayBlocks, overlaps, serviceRanges, hostSubnets } = useReport().network;
  const [, setView] = useView();
  if (pools.length === 0) return null;
  return (
    <section aria-label="Pod ranges" className="space-y-2 border-t bg-surface px-5 py-3">
      <div className={clsx('grid gap-x-6 gap-y-2', pools.length > 1 && 'md:grid-cols-2')}>
        {pools.slice(0, MOST_POOLS).map((pool) => (
          <div key={pool.cidr} className="min-w-0 space-y-1.5">
            <div className="flex flex-wrap items-baseline justify-between gap-x-3">
              <h2 className="text-[13px] font-semibold">Pod range {pool.cidr}</h2>
              <p className="text-xs text-muted">{usageInWords(pool)}</p>
            </div>
            {pool.blocks.length * pools.length > MOST_CHIPS ? (
              <PoolBar pool={pool} />
            ) : (
              <BlockChips pool={pool} />
            )}
          </div>
        ))}
      </div>
      <p className="flex flex-wrap items-center gap-x-4 text-xs text-muted">
        {serviceRanges.length > 0 && <span>Services {list(serviceRanges)}</span>}
        {hostSubnets.length > 0 && <span>Hosts {list(hostSubnets, 3)}</span>}
        {overlaps.length > 0 && <StateLabel tone="error">{count(overlaps.length, 'overlap')}</StateLabel>}
        {strayBlocks.length > 0 && (
          <StateLabel tone="warning">{count(strayBlocks.length, 'block')} outside</StateLabel>
        )}
        <button type="button" className="text-link ml-auto" onClick={() => void setView('addresses')}>
          {pools.length > MOST_POOLS ? `All ${pools.length} ranges` : 'All blocks'}
        </button>
      </p>
    </section>
  );
}
