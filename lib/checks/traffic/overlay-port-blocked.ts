import { blockedTunnel } from '@/lib/checks/blocked-traffic';
import type { Check } from '@/lib/checks/check';

export const overlayPortBlocked: Check = {
  id: 'overlay-port-blocked',
  family: 'traffic',
  title: "Overlay's UDP port blocked",
  explanation:
    "An overlay wraps pods' packets in UDP: port 8472 for flannel and Cilium, 4789 for Calico. Kubernetes's own list of ports does not have them, so a firewall that follows that list lets nodes join and turn Ready, and drops all that pods send across nodes.",
  proof:
    "A host's firewall or a security group would drop the port from another node, the kernel logs that it did, or a capture shows tunnel packets leaving one host and never reaching the other.",
  quietOn: [
    'A trusted source, interface or zone',
    'A firewall that is not active',
    'A rule that cannot be understood, and might accept it',
    'A single node, and nodes that route directly',
  ],
  remedy: 'Allow the port between all nodes, and from nowhere else.',
  // Packets to a wrong address also leave and never arrive.
  breaks: ['underlay', 'tunnel-firewall'],
  explainedBy: ['flannel-wrong-interface', 'flannel-endpoint-behind-nat', 'calico-wrong-autodetected-ip'],
  run: (topology) => blockedTunnel(topology, 'udp'),
};
