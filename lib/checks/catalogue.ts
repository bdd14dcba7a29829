import type { Check } from './check';
import { ETCD_CHECKS } from './etcd';

export const CHECKS: Check[] = [...ETCD_CHECKS];
