/** Steps that look at a host's network. */
import type { FixStep } from '@/lib/knowledge/fix';
import { sh } from '@/lib/util/shell';

export const showSysctl = (on: string, key: string): FixStep => ({
  text: 'It should print 1.',
  on,
  command: sh`sudo sysctl ${key}`,
});
