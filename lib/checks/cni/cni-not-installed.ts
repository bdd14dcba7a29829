import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import type { FixStep } from '@/lib/checks/finding';
import { freeRange, setClusterCidr } from '@/lib/checks/fixes/ranges';
import { quoteReady } from '@/lib/checks/quote';
import { conditionOf, isSilent, lacksCniConfig } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { list } from '@/lib/util/words';

/** No node has a network, and nothing shows that a CNI ever ran. */
export function noCniInstalled({ machines, network, install, facts }: Topology): boolean {
  const reporting = machines.nodes.filter((machine) => conditionOf(machine, 'Ready') && !isSilent(machine));
  if (reporting.length === 0 || !reporting.every(lacksCniConfig)) return false;
  if (network.cni === 'unknown') return true;
  const hasRun = [...network.attachments.values()].some(({ endpoint }) => endpoint !== null);
  return (
    !hasRun && network.agents.length === 0 && install.installer !== 'k3s' && !!facts.wholeListing('daemonSet')
  );
}

function install(topology: Topology): FixStep[] {
  const range = list(topology.ranges.cluster.map(({ cidr }) => cidr));
  const apply = (cidr: string) => ({
    text: `Install one CNI, such as flannel, Calico or Cilium, and give it the pod range ${cidr}. In flannel's manifest, that is Network in net-conf.json.`,
  });
  if (range) return [apply(range)];
  const free = freeRange(topology);
  return [
    apply(free),
    { text: 'Calico and Cilium need nothing more. For flannel, the nodes need podCIDRs too:' },
    ...setClusterCidr(topology, free),
  ];
}

export const cniNotInstalled: Check = {
  id: 'cni-not-installed',
  family: 'cni',
  title: 'No CNI installed',
  explanation:
    'kubeadm installs no pod network. Until you add one, every node reports that its network plugin is not ready, and CoreDNS and all other ordinary pods stay Pending.',
  proof: 'Every node reports an uninitialised network, and no CNI is deployed.',
  quietOn: ["k3s's built-in flannel", 'A kubelet that has not joined yet'],
  remedy: 'Install one CNI, with the pod range that the cluster was given.',
  run(topology) {
    const { machines, facts } = topology;
    if (!machines.nodes.some((machine) => conditionOf(machine, 'Ready'))) return needs(GET.nodes);
    if (!noCniInstalled(topology)) return [];
    const waiting = machines.nodes.filter(lacksCniConfig);
    const strangers = facts
      .all('daemonSet')
      .filter(({ hostNetwork, name }) => hostNetwork && name !== 'kube-proxy');
    const sure = facts.wholeListing('daemonSet') && strangers.length === 0;
    return [
      {
        severity: 'error',
        nodes: [],
        affects: waiting,
        title: 'No pod network is installed',
        effect: 'Every node stays NotReady, and only hostNetwork pods can start.',
        settle: sure
          ? undefined
          : {
              text: 'See whether any DaemonSet is a CNI that fails to start.',
              command: 'kubectl get daemonsets -A',
            },
        evidence: waiting.flatMap(quoteReady),
        fix: {
          steps: install(topology),
          confirm: { text: 'The nodes turn Ready within a minute.', command: 'kubectl get nodes' },
        },
      },
    ];
  },
};
