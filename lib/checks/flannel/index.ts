import type { Check } from '@/lib/checks/check';
import { controlPlaneOutsideOverlay } from './control-plane-outside-overlay';
import { flannelBackendMixed } from './flannel-backend-mixed';
import { flannelDeviceOrRoutesLost } from './flannel-device-or-routes-lost';
import { flannelEndpointBehindNat } from './flannel-endpoint-behind-nat';
import { flannelEtcdApiMismatch } from './flannel-etcd-api-mismatch';
import { flannelEtcdConfigMissing } from './flannel-etcd-config-missing';
import { flannelEtcdEndpointLoopback } from './flannel-etcd-endpoint-loopback';
import { flannelLeaseMissing } from './flannel-lease-missing';
import { flannelNetworkMismatch } from './flannel-network-mismatch';
import { flannelSubnetEnvCopied } from './flannel-subnet-env-copied';
import { flannelSubnetEnvMissing } from './flannel-subnet-env-missing';
import { flannelSubnetEnvStale } from './flannel-subnet-env-stale';
import { flannelSysconfigUnused } from './flannel-sysconfig-unused';
import { flannelWrongInterface } from './flannel-wrong-interface';

/** The most urgent first. */
export const FLANNEL_CHECKS: Check[] = [
  flannelEtcdEndpointLoopback,
  flannelEtcdApiMismatch,
  flannelEtcdConfigMissing,
  flannelNetworkMismatch,
  flannelWrongInterface,
  flannelEndpointBehindNat,
  flannelBackendMixed,
  flannelSubnetEnvStale,
  flannelDeviceOrRoutesLost,
  flannelSubnetEnvCopied,
  flannelSubnetEnvMissing,
  flannelLeaseMissing,
  flannelSysconfigUnused,
  controlPlaneOutsideOverlay,
];
