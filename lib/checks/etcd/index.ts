import type { Check } from '@/lib/checks/check';

export const ETCD_CHECKS: Check[] = [];
