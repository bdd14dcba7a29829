import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { recreatePods, showPods } from '@/lib/checks/fixes/nodes';
import { onEach } from '@/lib/checks/fixes/services';
import { quotePodIp, quoteValue } from '@/lib/checks/quote';
import { contains, toRange } from '@/lib/net/range';
import { agentPodOn } from '@/lib/topology/cni/agents';
import { deployedNetworks } from '@/lib/topology/cni/detect';
import { cniTitle } from '@/lib/topology/cni/titles';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';

/** The sample configs that container runtimes install, by the range that gives each away. */
const SAMPLE_CONFIGS = [
  { cidr: '10.85.0.0/16', owner: "CRI-O's sample config", files: '*crio*' },
  {
    cidr: '10.88.0.0/16',
    owner: "podman's or containerd's sample config",
    files: '*podman* or *containerd-net*',
  },
];

function sampleConfigWins({ podAddresses, network }: Topology): Problem[] {
  const strays = podAddresses.filter(({ inRange }) => inRange === false);
  const cni = cniTitle(network.cni);
  return SAMPLE_CONFIGS.flatMap(({ cidr, owner, files }): Problem[] => {
    const range = toRange(cidr);
    const addresses = strays.filter(({ ip }) => contains(range, ip));
    const nodes = unique(addresses.map(({ machine }) => machine));
    if (!isNonEmpty(nodes)) return [];
    return [
      {
        subject: cidr,
        severity: 'error',
        nodes,
        title: `Pods on ${who(nodes)} got their addresses from ${owner}, not from ${cni}`,
        effect: 'No other node can reach them.',
        compared: [
          ...addresses.map(({ pod, ip }) => ({ label: pod.name, value: ip, wrong: true })),
          {
            label: 'expected',
            value: list(network.pools.map((pool) => pool.cidr)) || "the node's own range",
          },
        ],
        evidence: addresses.map(({ pod, ip }) => quotePodIp(pod, ip)),
        fix: {
          steps: onEach(nodes, (machine) => [
            {
              text: `Move the file named ${files} out of this folder, so that ${cni}'s comes first.`,
              on: machine.name,
              command: 'sudo ls /etc/cni/net.d',
            },
            {
              text: 'Delete the bridge that holds the wrong range.',
              on: machine.name,
              command: 'sudo ip link delete cni0',
            },
            recreatePods(machine),
          ]),
          warning: 'The pods there lose their network until they are recreated.',
          confirm: showPods(nodes[0], `No pod has an address in ${cidr}.`),
        },
      },
    ];
  });
}

function twoCnis({ facts, machines, network }: Topology): Problem[] {
  if (facts.all('daemonSet').some(({ name }) => name.includes('multus'))) return [];
  const rivals = [...deployedNetworks(facts)].filter(
    ([, agents]) => !agents.some(({ name }) => network.agents.some((own) => own.name === name)),
  );
  return rivals.flatMap(([rival, agents]): Problem[] => {
    const nodes = machines.nodes.filter(
      (machine) => agentPodOn(machine, agents) && agentPodOn(machine, network.agents),
    );
    if (nodes.length === 0) return [];
    const both = [...network.agents, ...agents];
    return [
      {
        subject: rival,
        severity: 'error',
        nodes,
        title: `Both ${cniTitle(network.cni)} and ${cniTitle(rival)} run on ${who(nodes)}`,
        effect:
          'Each node uses whichever config sorts first, so pods can end up on two networks that do not reach each other.',
        evidence: both.map(({ origin, namespace, name, desired }) =>
          quoteValue(
            origin,
            `DaemonSet ${namespace}/${name}`,
            'scheduled on',
            `${desired ?? 'several'} nodes`,
          ),
        ),
        fix: {
          steps: [
            {
              text: `Choose one. To keep ${cniTitle(network.cni)}, uninstall ${cniTitle(rival)} the way it was installed, or at least:`,
              command: agents
                .map(
                  ({ namespace = 'kube-system', name }) =>
                    sh`kubectl -n ${namespace} delete daemonset ${name}`,
                )
                .join('\n'),
            },
            {
              text: "On each node, delete the other one's file from /etc/cni/net.d, and reboot to clear its devices and rules.",
            },
          ],
          warning:
            'Pods on the removed network lose it until their node is rebooted. If you are migrating on purpose, finish the migration instead.',
        },
      },
    ];
  });
}

export const conflictingCniConfig: Check = {
  id: 'conflicting-cni-config',
  family: 'cni',
  title: 'Another CNI config wins',
  explanation:
    'A node uses only the first file in /etc/cni/net.d, in name order. A sample config that came with the runtime, or a second CNI, can take the place of the one you installed. Pods start, and cannot be reached from other nodes.',
  proof:
    "Pods have addresses from a runtime's sample config (10.85.0.0/16, 10.88.0.0/16), or two CNIs run on one node.",
  quietOn: [
    'Multus',
    'Canal',
    'Calico, Cilium or kube-router that only enforces policy',
    'Two CNIs on separate nodes',
  ],
  remedy: 'Remove the other config, delete cni0 and recreate the pods.',
  run(topology) {
    const { facts, network } = topology;
    if (network.cni === 'unknown') return NOT_APPLICABLE;
    if (!facts.one('pod') && !facts.wholeListing('pod')) return needs(GET.pods);
    return [...twoCnis(topology), ...sampleConfigWins(topology)];
  },
};
