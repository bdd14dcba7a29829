import type { Check } from '@/lib/checks/check';

/** The most urgent first. */
export const CALICO_CHECKS: Check[] = [];
