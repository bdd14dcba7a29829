import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { rangesCommand } from '@/lib/fixes/commands';
import { movePodRange, SEE_PODS } from '@/lib/fixes/ranges';
import { quoteRange } from '@/lib/topology/quote';
import type { Fix, FixStep } from '@/lib/knowledge/fix';
import { familyOf } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { cidrsOf, type RangeSetting } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { list } from '@/lib/util/words';
import { podRanges, serviceRanges } from '@/lib/topology/ranges/in-use';

const MOVE_SERVICES: Fix = {
  steps: [{ text: 'Choose a private range, such as 10.96.0.0/12, when you next build the cluster.' }],
  warning: "Changing it in place means recreating every Service and reissuing the API server's certificate.",
};

function describe(
  kind: 'pod' | 'service',
  ranges: RangeSetting[],
  topology: Topology,
  settle?: FixStep,
): Problem[] {
  const routed = ranges.filter(({ cidr }) => familyOf(cidr) === 4 && isPublic(cidr));
  const [first] = routed;
  if (!first) return [];
  return [
    {
      subject: `${kind}s`,
      severity: 'warning',
      nodes: [],
      title: `The ${kind} range ${list(cidrsOf(routed), 2)} is public address space`,
      effect:
        'The cluster keeps traffic for those addresses inside, so nodes and pods cannot reach their real owners on the internet.',
      compared: [
        { label: `${kind} range`, value: first.cidr, note: first.definedBy, wrong: true },
        { label: 'private ranges', value: '10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10' },
      ],
      evidence: routed.map(quoteRange),
      settle,
      fix: kind === 'pod' ? movePodRange(topology, first.cidr) : MOVE_SERVICES,
    },
  ];
}

export const podCidrPublicRange: Check = {
  id: 'pod-cidr-public-range',
  family: 'addresses',
  title: 'Public addresses used inside the cluster',
  explanation:
    'The cluster works with any range, but every address in it is then taken for a pod or a Service. If the range belongs to someone on the internet, their servers become unreachable from the cluster, which shows much later as one site that times out.',
  proof: 'An IPv4 pod or service range lies outside the private and reserved ranges.',
  quietOn: [
    'RFC 1918, 100.64.0.0/10, 198.18.0.0/15 and 240.0.0.0/4',
    'Global IPv6 ranges',
    "A managed control plane's service range",
  ],
  remedy: 'Use a private range, unless the public one is yours.',
  run(topology) {
    const { network, install } = topology;
    if (network.ipam === 'cloud') return NOT_APPLICABLE;
    const { ranges: pods, unconfirmed } = podRanges(topology);
    if (pods.length === 0 && serviceRanges(topology).length === 0) return needs(rangesCommand(network.ipam));
    return [
      ...describe('pod', pods, topology, unconfirmed && SEE_PODS),
      ...describe('service', install.managedBy ? [] : serviceRanges(topology), topology),
    ];
  },
};
