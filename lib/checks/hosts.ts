import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { memoise } from '@/lib/util/memoise';
import { needs, type Outcome, type Problem } from './check';
import { GET } from '@/lib/fixes/commands';

/** The machines that have evidence of their own. */
export const describedHosts = memoise(({ machines }: Topology): Machine[] =>
  machines.all.filter(({ host }) => host),
);

/** A check of hosts passes only where some host's evidence could have shown the fault. */
export const unlessUnseen = (problems: Problem[], seen: boolean): Outcome =>
  problems.length > 0 || seen ? problems : needs(GET.hostReports);
