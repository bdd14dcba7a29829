import type { FixStep, Quote } from '@/lib/checks/finding';
import { quoteNode } from '@/lib/checks/quote';
import type { FlannelAnnotations } from '@/lib/evidence/facts';
import type { NodeMachine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

/** A Node and the address that its flanneld advertises to the others. */
export interface End {
  name: string;
  machine: NodeMachine;
  ip: string;
  annotations: FlannelAnnotations;
}

export const usesFlannel = ({ network }: Topology): boolean =>
  network.cni === 'flannel' || network.cni === 'canal';

/** A Node that has stopped reporting is left out: its address may since have gone to its replacement. */
export function advertisedEnds({ machines }: Topology): End[] {
  return machines.nodes.flatMap((machine) => {
    const annotations = machine.node.flannel;
    const ip = annotations?.publicIp ?? annotations?.publicIpv6;
    return annotations && ip && !isSilent(machine) ? { name: machine.name, machine, ip, annotations } : [];
  });
}

export function quoteEnd({ machine, annotations, ip }: End): Quote {
  return quoteNode(
    machine,
    'flannel',
    `${annotations.prefix}${annotations.publicIp ? 'public-ip' : 'public-ipv6'}`,
    ip,
  );
}

export function showEnds({ annotations }: End, text: string): FixStep {
  const path = `.metadata.annotations.${annotations.prefix.replaceAll('.', '\\.')}public-ip`;
  return {
    text,
    command: sh`kubectl get nodes -o ${`custom-columns=NAME:.metadata.name,PUBLIC-IP:${path}`}`,
  };
}
