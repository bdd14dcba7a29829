import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET, rangesCommand } from '@/lib/fixes/commands';
import { movePodRange, SEE_PODS } from '@/lib/fixes/ranges';
import { quoteRange } from '@/lib/topology/quote';
import { allocatorOf } from '@/lib/knowledge/cnis';
import { overlaps } from '@/lib/net/range';
import { serviceOverlaps } from '@/lib/topology/overlaps';
import { uniqueBy } from '@/lib/util/collections';
import { podRanges, serviceRanges } from '@/lib/topology/ranges/in-use';

export const podCidrOverlapsServiceCidr: Check = {
  id: 'pod-cidr-overlaps-service-cidr',
  family: 'addresses',
  title: 'Pod range overlaps the service range',
  explanation:
    "A Service's address exists only as a rule on each node. When it lies in the pod range, a pod may look for it on its own network and never reach the rule, or a pod may be given a Service's address. DNS is usually the first to fail.",
  proof: 'A pod range and a service range intersect.',
  quietOn: [
    '10.244.0.0/16 beside 10.96.0.0/12',
    "Cilium's default 10.0.0.0/8 is only noted until a node's block collides",
  ],
  remedy: 'Move the pods to a range that nothing else uses.',
  breaks: ['cni-agent-ready'],
  run(topology) {
    const { network } = topology;
    if (network.ipam === 'cloud') return NOT_APPLICABLE;
    const { ranges: podRange, unconfirmed } = podRanges(topology);
    const serviceRange = serviceRanges(topology);
    if (podRange.length === 0) return needs(rangesCommand(network.ipam));
    if (serviceRange.length === 0) return needs(GET.controlPlane);
    const found = serviceOverlaps(topology, podRange, serviceRange);
    return uniqueBy(found, ({ services }) => services.cidr).map(({ pods, services }): Problem => {
      const latent =
        allocatorOf(network).latentPool && !network.blocks.some(({ cidr }) => overlaps(cidr, services.cidr));
      return {
        subject: services.cidr,
        severity: latent ? 'info' : 'error',
        nodes: [],
        title: `The pod range ${pods.cidr} overlaps the service range ${services.cidr.includes('/') ? '' : 'around '}${services.cidr}`,
        effect: latent
          ? 'It does no harm while no node has a block inside the service range, and none has.'
          : "Pods can take a Service's address for a neighbour's, or be given it. DNS and other Services then time out.",
        settle: unconfirmed && SEE_PODS,
        compared: [
          { label: 'pods', value: pods.cidr, note: pods.definedBy, wrong: !latent },
          { label: 'services', value: services.cidr, note: services.definedBy },
        ],
        evidence: [quoteRange(pods), quoteRange(services)],
        fix: latent
          ? { steps: [{ text: 'Nothing now. Choose a narrower pool when you next build a cluster.' }] }
          : movePodRange(topology, pods.cidr),
      };
    });
  },
};
