import type { Check } from '@/lib/checks/check';
import { bootstrapSignerNotRunning } from './bootstrap-signer-not-running';
import { bootstrapTokenExpired } from './bootstrap-token-expired';
import { joinErrorsRecovered } from './join-errors-recovered';
import { kubeadmConfigKeyIgnored } from './kubeadm-config-key-ignored';

/** The most urgent first. */
export const JOINING_CHECKS: Check[] = [
  bootstrapTokenExpired,
  bootstrapSignerNotRunning,
  kubeadmConfigKeyIgnored,
  joinErrorsRecovered,
];
