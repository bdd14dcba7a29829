import type { Check } from '@/lib/checks/check';
import { apiserverUnreachable } from './apiserver-unreachable';
import { controlPlaneComponentDown } from './control-plane-component-down';

/** The most urgent first. */
export const CONTROL_PLANE_CHECKS: Check[] = [apiserverUnreachable, controlPlaneComponentDown];
