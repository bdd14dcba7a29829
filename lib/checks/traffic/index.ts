import type { Check } from '@/lib/checks/check';

/** The most urgent first. */
export const TRAFFIC_CHECKS: Check[] = [];
