import type { Check } from '@/lib/checks/check';
import { cloudMetadataUnreachable } from './cloud-metadata-unreachable';
import { cloudProviderUninitializedTaint } from './cloud-provider-uninitialized-taint';
import { duplicateInternalIp } from './duplicate-internal-ip';
import { duplicateMachineId } from './duplicate-machine-id';
import { hostDiskFull } from './host-disk-full';
import { kubeletNotRunning } from './kubelet-not-running';
import { nodeConfigDrift } from './node-config-drift';
import { nodeNotReady } from './node-not-ready';
import { nodeNotRegistered } from './node-not-registered';
import { versionSkewUnsupported } from './version-skew-unsupported';

/** The most urgent first. */
export const NODE_CHECKS: Check[] = [
  hostDiskFull,
  cloudMetadataUnreachable,
  duplicateInternalIp,
  cloudProviderUninitializedTaint,
  kubeletNotRunning,
  nodeNotRegistered,
  nodeNotReady,
  versionSkewUnsupported,
  nodeConfigDrift,
  duplicateMachineId,
];
