import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET, rangesCommand } from '@/lib/fixes/commands';
import { showPods } from '@/lib/fixes/nodes';
import { saveAndRecreatePods } from '@/lib/fixes/pods';
import { onEach } from '@/lib/fixes/services';
import { quoteBlock, quotePodIp } from '@/lib/topology/quote';
import { cniTitle } from '@/lib/knowledge/cnis';
import { groupBy, uniqueBy } from '@/lib/util/collections';
import { agree, count, list, who } from '@/lib/util/words';

export const podIpOutsideNodeRange: Check = {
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
  run({ podAddresses, network, facts }, { byCause }) {
    if (network.ipam === 'cloud' || network.ipam === 'unknown') return NOT_APPLICABLE;
    if (!facts.one('pod') && !facts.wholeListing('pod')) return needs(GET.pods);
    if (podAddresses.length > 0 && podAddresses.every(({ inRange }) => inRange === undefined))
      return needs(rangesCommand(network.ipam));
    const strays = groupBy(
      podAddresses.filter(({ inRange }) => inRange === false),
      ({ machine }) => machine,
    );
    return byCause([...strays.keys()]).map((nodes) => {
      const [first] = nodes;
      const addresses = nodes.flatMap((machine) => strays.get(machine) ?? []);
      const pods = uniqueBy(addresses, ({ pod }) => pod);
      const blocks = first.blocks;
      const expected = (blocks.length > 0 ? blocks : network.pools).map(({ cidr }) => cidr);
      return {
        severity: 'error',
        nodes,
        title: `${count(pods.length, 'pod')} on ${who(nodes)} ${agree(pods, 'has an address', 'have addresses')} that ${cniTitle(network.cni)} does not route there`,
        effect: `Pods on other nodes cannot reach ${agree(pods, 'it', 'them')}.`,
        compared: [
          ...addresses.map(({ pod, ip }) => ({ label: pod.name, value: ip, wrong: true })),
          { label: `${first.name}'s range`, value: list(expected) },
        ],
        evidence: [...addresses.map(({ pod, ip }) => quotePodIp(pod, ip)), ...blocks.map(quoteBlock)],
        fix: {
          steps: onEach(nodes, (machine) => [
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
    });
  },
};
