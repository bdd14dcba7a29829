import type { Check, Problem } from '@/lib/checks/check';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { blockedTunnel } from './blocked-tunnel';

const TO_VXLAN = '{"spec":{"ipipMode":"Never","vxlanMode":"Always"}}';

function withVxlanInstead(problem: Problem, { facts, network }: Topology): Problem {
  if (network.cni === 'flannel' || network.cni === 'kube-router') return problem;
  const pool = facts.all('calicoPool').find(({ ipipMode }) => ipipMode !== 'Never');
  const step = {
    text: "Where the network cannot carry protocol 4, as on Azure, allow UDP 4789 and move Calico to VXLAN instead. That interrupts pods' connections. Under the operator, set the pool's encapsulation in the Installation.",
    command: sh`kubectl patch ippools.crd.projectcalico.org ${pool?.name ?? 'default-ipv4-ippool'} --type merge -p ${TO_VXLAN}`,
  };
  return { ...problem, fix: { ...problem.fix, steps: [...problem.fix.steps, step] } };
}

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
  run(topology) {
    const outcome = blockedTunnel(topology, 'ipip');
    return Array.isArray(outcome) ? outcome.map((problem) => withVxlanInstead(problem, topology)) : outcome;
  },
};
