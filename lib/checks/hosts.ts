import { needs, type Outcome, type Problem } from './check';
import { GET } from '@/lib/fixes/commands';

/** A check of hosts passes only where some host's evidence could have shown the fault. */
export const unlessUnseen = (problems: Problem[], seen: boolean): Outcome =>
  problems.length > 0 || seen ? problems : needs(GET.hostReports);
