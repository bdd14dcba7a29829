import { blockedTunnel } from '@/lib/checks/blocked-traffic';
import type { Check } from '@/lib/checks/check';
import { cniFixes, siteOf } from '@/lib/fixes/cni';

export const ipipBlocked: Check = {
  id: 'ipip-blocked',
  family: 'traffic',
  title: 'IP-in-IP blocked',
  explanation:
    "Calico's default tunnel is IP protocol 4, which is neither TCP nor UDP and has no port. A firewall that allows every TCP and UDP port still drops it. BGP runs over TCP, so sessions and routes look healthy while no pod reaches another node.",
  proof:
    "The pods' routes use IP-in-IP, and a firewall would drop protocol 4 from another node, or a capture shows such packets leaving and never arriving.",
  quietOn: ['tunl0 in state UNKNOWN', 'An idle tunl0 beside VXLAN pools', 'CrossSubnet pools on one subnet'],
  remedy: 'Allow IP protocol 4 between all nodes, or use VXLAN.',
  breaks: ['underlay', 'tunnel-firewall'],
  explainedBy: ['calico-wrong-autodetected-ip', 'flannel-wrong-interface', 'flannel-endpoint-behind-nat'],
  run: (topology) => blockedTunnel(topology, 'ipip', cniFixes(topology).avoidIpip?.(siteOf(topology))),
};
