/** Canal leaves the marks of both flannel and Calico, so this also tells those two from it. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import { inAny } from '@/lib/net/range';
import { flannelReader } from './flannel';
import { isCurrent, type CniReader } from './pod-network';

/** Under Canal, Calico has no blocks, and any tunnel address of its own lies in the podCIDR. */
function calicoDefersToFlannel(facts: FactIndex): boolean {
  return (
    facts.all('calicoBlock').length === 0 &&
    facts
      .all('node')
      .every(({ calico, podCidrs = [] }) => (calico?.tunnelIps ?? []).every((ip) => inAny(podCidrs, ip)))
  );
}

/** The CNI that a deployed network makes together with those that only enforce policy. */
export function withPolicy(
  network: string | undefined,
  policies: (string | undefined)[],
  facts: FactIndex,
): string | undefined {
  if (!policies.includes('calico')) return network;
  if (!network) return facts.all('node').some((node) => node.flannel) ? 'canal' : 'calico';
  return network === 'flannel' ? 'canal' : network;
}

/** Canal has flannel's tunnel and Calico's config, but neither flannel's config nor BGP. */
export function canalAtWork(marks: string[], configs: string[], facts: FactIndex): string | undefined {
  if (configs.includes('canal') && marks.every((cni) => cni === 'flannel' || cni === 'calico'))
    return 'canal';
  const hasBoth =
    marks.includes('flannel') && [...marks, ...configs].includes('calico') && !configs.includes('flannel');
  if (!hasBoth) return undefined;
  return (facts.one('bgpPeer') ?? facts.all('route').find(({ device }) => device === 'tunl0'))
    ? 'calico'
    : 'canal';
}

export const canalReader: CniReader = {
  ...flannelReader,
  runsOnHosts: undefined,
  leftFiles: undefined,
  // flanneld never removes its annotations, so Calico's marks are the newer ones.
  byNodeMarks(input) {
    const { facts } = input;
    const nodes = facts.all('node');
    const flannel = nodes.some((node) => node.flannel) || facts.one('flannelLease');
    if (
      nodes.some((node) => node.calico) ||
      facts.all('calicoBlock').some(({ node }) => isCurrent(input, node))
    )
      return flannel && calicoDefersToFlannel(facts) ? 'canal' : 'calico';
    return flannel ? 'flannel' : undefined;
  },
  byConfiguration({ facts }) {
    const flannel =
      facts.one('flannelConfig') ?? facts.all('flannelLookup').find((key) => key.configured || key.hasConfig);
    return flannel && ((facts.one('calicoPool') ?? facts.one('calicoSettings')) ? 'canal' : 'flannel');
  },
};
