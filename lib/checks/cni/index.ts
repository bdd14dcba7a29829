import type { Check } from '@/lib/checks/check';
import { cniAgentNotRunning } from './cni-agent-not-running';
import { cniConfigMissing } from './cni-config-missing';
import { cniNotInstalled } from './cni-not-installed';
import { conflictingCniConfig } from './conflicting-cni-config';

/** The most urgent first. */
export const CNI_CHECKS: Check[] = [
  cniNotInstalled,
  conflictingCniConfig,
  cniAgentNotRunning,
  cniConfigMissing,
];
