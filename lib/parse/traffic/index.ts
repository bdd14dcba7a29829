import type { Format } from '@/lib/parse/format';
import { firewallChanges } from './changes';
import { ethtool } from './ethtool';
import { firewalld } from './firewalld';
import { iptables } from './iptables';
import { nft } from './nft';
import { probes } from './probes';
import { securityGroups } from './security-groups';
import { sourceCheck } from './source-check';
import { tcpdump } from './tcpdump';
import { ufw } from './ufw';

export const TRAFFIC_FORMATS: Format[] = [
  probes,
  tcpdump,
  firewallChanges,
  iptables,
  nft,
  ufw,
  firewalld,
  securityGroups,
  sourceCheck,
  ethtool,
];
