import type { Check } from '@/lib/checks/check';
import { calicoBgpPeerDown } from './calico-bgp-peer-down';
import { calicoCniTokenInvalid } from './calico-cni-token-invalid';
import { calicoPoolExhausted } from './calico-pool-exhausted';
import { calicoWrongAutodetectedIp } from './calico-wrong-autodetected-ip';

/** The most urgent first. */
export const CALICO_CHECKS: Check[] = [
  calicoWrongAutodetectedIp,
  calicoPoolExhausted,
  calicoCniTokenInvalid,
  calicoBgpPeerDown,
];
