import type { Check } from '@/lib/checks/check';
import { bridgeNetfilterOff } from './bridge-netfilter-off';
import { directRoutingAcrossSubnets } from './direct-routing-across-subnets';
import { ipForwardDisabled } from './ip-forward-disabled';
import { mtuTooLarge } from './mtu-too-large';
import { networkManagerManagesCniDevices } from './networkmanager-manages-cni-devices';
import { nmCloudSetupPolicyRoute } from './nm-cloud-setup-policy-route';
import { noDefaultRoute } from './no-default-route';
import { overlayLinkDown } from './overlay-link-down';
import { podBridgeDown } from './pod-bridge-down';
import { policyRouteDivertsPods } from './policy-route-diverts-pods';
import { vtepMacDuplicate } from './vtep-mac-duplicate';
import { vtepMacStale } from './vtep-mac-stale';
import { vxlanModuleMissing } from './vxlan-module-missing';
import { vxlanPortInUse } from './vxlan-port-in-use';

/** The most urgent first. */
export const OVERLAY_CHECKS: Check[] = [
  vxlanModuleMissing,
  vxlanPortInUse,
  noDefaultRoute,
  bridgeNetfilterOff,
  ipForwardDisabled,
  vtepMacDuplicate,
  vtepMacStale,
  directRoutingAcrossSubnets,
  nmCloudSetupPolicyRoute,
  policyRouteDivertsPods,
  networkManagerManagesCniDevices,
  podBridgeDown,
  mtuTooLarge,
  overlayLinkDown,
];
