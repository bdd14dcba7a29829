import { CIDR, IP, pattern, QUOTE } from './patterns';
import { program } from './program';

export const cniPlugins = program({
  name: 'cni-plugins',
  repository: 'containernetworking/plugins',
  wordings: [
    {
      type: 'ipam-range-full',
      sense: 'failure',
      failsPod: true,
      clues: ['no IP addresses available in range set', 'no IP addresses available in network'],
      pattern: pattern`available in (?:range set: (?<first>${IP})-(?<last>${IP}))?`,
      sample:
        'Error adding network: failed to allocate for range 0: no IP addresses available in range set: 172.24.9.1-172.24.9.254',
      source: 'plugins/ipam/host-local/backend/allocator/allocator.go',
    },
    {
      type: 'bridge-address-differs',
      sense: 'failure',
      failsPod: true,
      clues: ['already has an IP address different from'],
      pattern: pattern`(?<bridge>[\w.-]{1,15})${QUOTE} already has an IP address different from (?<wanted>${CIDR})`,
      sample:
        'Error adding network: failed to set bridge addr: "cni0" already has an IP address different from 10.244.4.1/24',
      source: 'plugins/main/bridge/bridge.go',
    },
  ],
});
