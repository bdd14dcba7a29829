import { StateLabel } from '@/components/ui/tone';
import type { Link } from '@/lib/report/links';

const TONE = { measured: 'ok', agrees: 'ok', broken: 'error', unknown: 'unknown' } as const;

export const LinkState = ({ state }: Pick<Link, 'state'>) => (
  <StateLabel tone={TONE[state]}>{state}</StateLabel>
);
