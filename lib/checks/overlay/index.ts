import type { Check } from '@/lib/checks/check';
import { vtepMacDuplicate } from './vtep-mac-duplicate';

/** The most urgent first. */
export const OVERLAY_CHECKS: Check[] = [vtepMacDuplicate];
