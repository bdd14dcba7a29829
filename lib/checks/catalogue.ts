import { clusterCidrExhausted } from './addresses/cluster-cidr-exhausted';
import { dualStackNodeMissingIpv6Cidr } from './addresses/dual-stack-node-missing-ipv6-cidr';
import { duplicateNodePodCidr } from './addresses/duplicate-node-pod-cidr';
import { duplicatePodIp } from './addresses/duplicate-pod-ip';
import { podCidrNotAssigned } from './addresses/pod-cidr-not-assigned';
import { podCidrOutsideClusterCidr } from './addresses/pod-cidr-outside-cluster-cidr';
import { podCidrOverlapsHostNetwork } from './addresses/pod-cidr-overlaps-host-network';
import { podCidrOverlapsServiceCidr } from './addresses/pod-cidr-overlaps-service-cidr';
import { podCidrPublicRange } from './addresses/pod-cidr-public-range';
import { podIpOutsideNodeRange } from './addresses/pod-ip-outside-node-range';
import { podsOnDockerBridge } from './addresses/pods-on-docker-bridge';
import type { Check } from './check';
import { cniAgentNotRunning } from './cni/cni-agent-not-running';
import { cniConfigMissing } from './cni/cni-config-missing';
import { cniNotInstalled } from './cni/cni-not-installed';
import { conflictingCniConfig } from './cni/conflicting-cni-config';
import { apiserverUnreachable } from './control-plane/apiserver-unreachable';
import { controlPlaneComponentDown } from './control-plane/control-plane-component-down';
import { ETCD_CHECKS } from './etcd';
import { controlPlaneOutsideOverlay } from './flannel/control-plane-outside-overlay';
import { flannelBackendMixed } from './flannel/flannel-backend-mixed';
import { flannelEndpointBehindNat } from './flannel/flannel-endpoint-behind-nat';
import { flannelEtcdApiMismatch } from './flannel/flannel-etcd-api-mismatch';
import { flannelEtcdConfigMissing } from './flannel/flannel-etcd-config-missing';
import { flannelEtcdEndpointLoopback } from './flannel/flannel-etcd-endpoint-loopback';
import { flannelLeaseMissing } from './flannel/flannel-lease-missing';
import { flannelNetworkMismatch } from './flannel/flannel-network-mismatch';
import { flannelSubnetEnvCopied } from './flannel/flannel-subnet-env-copied';
import { flannelSubnetEnvMissing } from './flannel/flannel-subnet-env-missing';
import { flannelSysconfigUnused } from './flannel/flannel-sysconfig-unused';
import { flannelWrongInterface } from './flannel/flannel-wrong-interface';
import { bootstrapSignerNotRunning } from './joining/bootstrap-signer-not-running';
import { bootstrapTokenExpired } from './joining/bootstrap-token-expired';
import { joinErrorsRecovered } from './joining/join-errors-recovered';
import { kubeadmConfigKeyIgnored } from './joining/kubeadm-config-key-ignored';
import { cloudMetadataUnreachable } from './nodes/cloud-metadata-unreachable';
import { cloudProviderUninitializedTaint } from './nodes/cloud-provider-uninitialized-taint';
import { duplicateInternalIp } from './nodes/duplicate-internal-ip';
import { duplicateMachineId } from './nodes/duplicate-machine-id';
import { hostDiskFull } from './nodes/host-disk-full';
import { kubeletNotRunning } from './nodes/kubelet-not-running';
import { nodeConfigDrift } from './nodes/node-config-drift';
import { nodeNotReady } from './nodes/node-not-ready';
import { nodeNotRegistered } from './nodes/node-not-registered';
import { versionSkewUnsupported } from './nodes/version-skew-unsupported';
import { vtepMacDuplicate } from './overlay/vtep-mac-duplicate';

/** Findings of one severity that do not explain each other are ranked in this order. */
export const CHECKS: Check[] = [
  // While the control plane is broken, no other fix can be applied.
  apiserverUnreachable,
  ...ETCD_CHECKS,
  controlPlaneComponentDown,
  // Settings that are wrong.
  hostDiskFull,
  cloudMetadataUnreachable,
  bootstrapTokenExpired,
  bootstrapSignerNotRunning,
  cniNotInstalled,
  podCidrOutsideClusterCidr,
  podCidrNotAssigned,
  clusterCidrExhausted,
  flannelEtcdEndpointLoopback,
  flannelEtcdApiMismatch,
  flannelEtcdConfigMissing,
  flannelNetworkMismatch,
  duplicateNodePodCidr,
  flannelWrongInterface,
  flannelEndpointBehindNat,
  flannelBackendMixed,
  vtepMacDuplicate,
  duplicateInternalIp,
  conflictingCniConfig,
  podsOnDockerBridge,
  podCidrOverlapsServiceCidr,
  podCidrOverlapsHostNetwork,
  dualStackNodeMissingIpv6Cidr,
  cloudProviderUninitializedTaint,
  // States that usually have a cause elsewhere.
  kubeletNotRunning,
  nodeNotRegistered,
  // A copy is made to silence another fault, so it follows the one that it most often hides.
  flannelSubnetEnvCopied,
  cniAgentNotRunning,
  cniConfigMissing,
  flannelSubnetEnvMissing,
  nodeNotReady,
  flannelLeaseMissing,
  podIpOutsideNodeRange,
  duplicatePodIp,
  // Risks and notes.
  kubeadmConfigKeyIgnored,
  versionSkewUnsupported,
  nodeConfigDrift,
  duplicateMachineId,
  podCidrPublicRange,
  flannelSysconfigUnused,
  joinErrorsRecovered,
  controlPlaneOutsideOverlay,
];
