import { needs } from '@/lib/checks/check';
import { machineCheck } from '@/lib/checks/machine-check';
import { GET, rangesCommand } from '@/lib/fixes/commands';
import { showPods } from '@/lib/fixes/nodes';
import { saveAndRecreatePods } from '@/lib/fixes/pods';
import { onEach } from '@/lib/fixes/services';
import { quoteBlock, quotePodIp } from '@/lib/topology/quote';
import { cniTitle } from '@/lib/knowledge/cnis';
import { cidrsOf } from '@/lib/topology/range-settings';
import { uniqueBy } from '@/lib/util/collections';
import { agree, count, list, who } from '@/lib/util/words';

export const podIpOutsideNodeRange = machineCheck({
  id: 'pod-ip-outside-node-range',
  family: 'addresses',
  title: "Pod address outside its node's range",
  explanation:
    "Other nodes route only a node's own range to it. A pod with any other address can be reached from its own node alone. It got the address from another CNI config, from Docker's bridge, or before the node's range changed.",
  proof: "A running pod's address lies outside what the CNI gave its node.",
  quietOn: [
    'hostNetwork pods',
    "Calico's addresses borrowed from another node's block",
    'Finished and terminating pods',
  ],
  remedy: 'Remove what handed out the address, then recreate the pods.',
  symptom: true,
  breaks: ['pod-addresses'],
  showsLossOf: ['pod-addresses'],
  appliesTo: ({ network }) => network.ipam !== 'cloud' && network.ipam !== 'unknown',
  look({ podAddresses }) {
    const strays = podAddresses.filter(({ inRange }) => inRange === false);
    return strays.length > 0
      ? { strays, quotes: strays.map(({ pod, ip }) => quotePodIp(pod, ip)) }
      : undefined;
  },
  couldShow: ({ pods }, { facts }) => pods.length > 0 || facts.wholeListing('pod'),
  needs: GET.pods,
  otherwise: ({ podAddresses, network }) =>
    podAddresses.length > 0 && podAddresses.every(({ inRange }) => inRange === undefined)
      ? needs(rangesCommand(network.ipam))
      : undefined,
  describe(nodes, { network }) {
    const [{ machine: first }] = nodes;
    const addresses = nodes.flatMap(({ strays }) => strays);
    const pods = uniqueBy(addresses, ({ pod }) => pod);
    const expected = cidrsOf(first.blocks.length > 0 ? first.blocks : network.pools);
    return {
      title: `${count(pods.length, 'pod')} on ${who(nodes)} ${agree(pods, 'has an address', 'have addresses')} that ${cniTitle(network.cni)} does not route there`,
      effect: `Pods on other nodes cannot reach ${agree(pods, 'it', 'them')}.`,
      compared: [
        ...addresses.map(({ pod, ip }) => ({ label: pod.name, value: ip, wrong: true })),
        { label: `${first.name}'s range`, value: list(expected) },
      ],
      evidence: [...nodes.flatMap(({ quotes }) => quotes), ...first.blocks.map(quoteBlock)],
      fix: {
        steps: onEach(nodes, ({ machine }) => [
          {
            text: `Check that the first file here is ${cniTitle(network.cni)}'s, and move any other away.`,
            on: machine.name,
            command: 'sudo ls /etc/cni/net.d',
          },
          ...saveAndRecreatePods(machine),
        ]),
        warning: 'The pods there restart.',
        confirm: showPods(first, `Its pods have addresses in ${list(expected)}.`),
      },
    };
  },
});
