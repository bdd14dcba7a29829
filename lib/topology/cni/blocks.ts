import { groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import type { PodNetwork } from './pod-network';

/** Its lists are shared: copy one before sorting it. */
export const blocksByMachine = memoise(({ blocks }: PodNetwork) => groupBy(blocks, ({ machine }) => machine));
