import type { Report } from '@/lib/report/report';

export interface MapProps {
  /** The report, with every machine that needs a place. */
  drawn: Report;
  groupBy: string | null;
  stale: boolean;
}

/** Of the element that either map is drawn in. */
export const MAP_WINDOW = {
  'data-map': true,
  role: 'group',
  'aria-label': 'Cluster map',
  className: 'relative min-h-[min(30rem,75vw)] flex-1 cursor-grab overflow-clip! select-none lg:min-h-64',
};
