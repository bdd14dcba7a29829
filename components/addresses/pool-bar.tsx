import { positionIn, usageInWords } from './pool-math';
import type { AddressPool } from '@/lib/report/report';

/** A block thinner than this share of the bar would not be seen. */
const THINNEST = { held: 0.002, overlapping: 0.005 };

/** The whole pool from left to right, with the held blocks where they lie. */
export function PoolBar({ pool }: { pool: AddressPool }) {
  const overlapsOnTop = pool.blocks.toSorted((a, b) => Number(a.overlaps) - Number(b.overlaps));
  return (
    <svg
      role="img"
      aria-label={`${pool.cidr}: ${usageInWords(pool)}`}
      viewBox="0 0 1 1"
      preserveAspectRatio="none"
      shapeRendering="crispEdges"
      className="h-7 w-full rounded-md border bg-ground"
    >
      {overlapsOnTop.map(({ cidr, node, overlaps }) => {
        const { start, length } = positionIn(pool.cidr, cidr);
        const width = Math.max(length, overlaps ? THINNEST.overlapping : THINNEST.held);
        return (
          <rect
            key={`${cidr} ${node}`}
            x={start}
            width={width}
            height={1}
            className={overlaps ? 'fill-error' : 'fill-indigo-400'}
          >
            <title>{`${cidr}: ${node ?? 'no known machine'}`}</title>
          </rect>
        );
      })}
    </svg>
  );
}
