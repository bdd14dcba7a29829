import type { Check } from '@/lib/checks/check';
import { clusterCidrExhausted } from './cluster-cidr-exhausted';
import { dockerBridgeOverlapsNetwork } from './docker-bridge-overlaps-network';
import { dualStackNodeMissingIpv6Cidr } from './dual-stack-node-missing-ipv6-cidr';
import { duplicateNodePodCidr } from './duplicate-node-pod-cidr';
import { duplicatePodIp } from './duplicate-pod-ip';
import { hostLocalIpamLeak } from './host-local-ipam-leak';
import { podCidrNotAssigned } from './pod-cidr-not-assigned';
import { podCidrOutsideClusterCidr } from './pod-cidr-outside-cluster-cidr';
import { podCidrOverlapsHostNetwork } from './pod-cidr-overlaps-host-network';
import { podCidrOverlapsServiceCidr } from './pod-cidr-overlaps-service-cidr';
import { podCidrPublicRange } from './pod-cidr-public-range';
import { podIpOutsideNodeRange } from './pod-ip-outside-node-range';
import { podsOnDockerBridge } from './pods-on-docker-bridge';

/** The most urgent first. */
export const ADDRESS_CHECKS: Check[] = [
  podCidrOutsideClusterCidr,
  podCidrNotAssigned,
  clusterCidrExhausted,
  duplicateNodePodCidr,
  podsOnDockerBridge,
  podCidrOverlapsServiceCidr,
  podCidrOverlapsHostNetwork,
  dockerBridgeOverlapsNetwork,
  dualStackNodeMissingIpv6Cidr,
  hostLocalIpamLeak,
  podIpOutsideNodeRange,
  duplicatePodIp,
  podCidrPublicRange,
];
