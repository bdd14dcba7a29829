import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { freeRange, setClusterCidr } from '@/lib/fixes/ranges';
import { podName, quoteValue, type Quote } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import { conditionOf, isSilent, lacksCniConfig } from '@/lib/topology/node-status';
import { allStanding } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { list } from '@/lib/util/words';
import { uninitialised } from '@/lib/topology/cni/failures';

/** What a kubelet says when it does not run, or has no API server. */
const WITHOUT_API = [
  'api-request-failed',
  'kubelet-exited',
  'kubelet-unauthorized',
  'kubeadm-kubelet-silent',
  'node-registering',
  'join-api-unreachable',
] as const;

/** A kubelet that cannot reach its API has no network either, so its word alone counts only where nothing else fails. */
function hasOtherTrouble({ facts, machines }: Topology): boolean {
  if (machines.nodes.some((machine) => conditionOf(machine, 'Ready')) || facts.one('pod')) return false;
  return (
    facts.one('apiContact') !== undefined || allStanding(facts, WITHOUT_API, 'node-registered').length > 0
  );
}

/** `kubectl get nodes` gives no reason, but beside it the whole list of pods shows that none is a CNI's. */
function onlyDnsWaits({ facts }: Topology): Quote[] {
  const dns = facts.all('pod').filter(({ name }) => /^(coredns|kube-dns)-/.test(name));
  if (!facts.wholeListing('pod', 'kube-system') || dns.some(({ phase }) => phase !== 'Pending')) return [];
  return dns.map((pod) => quoteValue(pod.origin, `Pod ${podName(pod)}`, 'status', 'Pending'));
}

/** What shows that no node has a network, while nothing shows that a CNI ever ran. */
export function signsOfNoCni(topology: Topology): Quote[] {
  const { machines, network, install, facts } = topology;
  const hasRun = [...network.attachments.values()].some(({ endpoint }) => endpoint !== null);
  const isGone =
    !hasRun &&
    network.agents.length === 0 &&
    !install.profile.cni?.builtIn &&
    facts.wholeListing('daemonSet');
  if ((network.cni !== 'unknown' && !isGone) || hasOtherTrouble(topology)) return [];
  const reporting = machines.nodes.filter((machine) => conditionOf(machine, 'Ready') && !isSilent(machine));
  if (reporting.length === 0) {
    const joined = machines.all.filter((machine) => hasJoined(machine) !== false);
    return joined.flatMap((machine) => uninitialised(machine, topology));
  }
  const mayLack = (machine: Machine) => {
    const { status, message } = conditionOf(machine, 'Ready') ?? {};
    return lacksCniConfig(machine) || (status === 'False' && !message);
  };
  if (!reporting.every(mayLack)) return [];
  const said = reporting.flatMap((machine) => uninitialised(machine, topology));
  return said.length > 0 ? said : onlyDnsWaits(topology);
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
  breaks: ['node-network'],
  run(topology) {
    const { machines, facts } = topology;
    const evidence = signsOfNoCni(topology);
    if (evidence.length === 0)
      return machines.nodes.some((machine) => conditionOf(machine, 'Ready')) ? [] : needs(GET.nodes);
    const strangers = facts
      .all('daemonSet')
      .filter(({ hostNetwork, name }) => hostNetwork && name !== 'kube-proxy');
    const sure = facts.wholeListing('daemonSet') && strangers.length === 0;
    return [
      {
        severity: 'error',
        nodes: [],
        affects: machines.all.filter((machine) => !isSilent(machine)),
        title: 'No pod network is installed',
        effect: 'Every node stays NotReady, and only hostNetwork pods can start.',
        settle: sure
          ? undefined
          : {
              text: 'See whether any DaemonSet is a CNI that fails to start.',
              command: 'kubectl get daemonsets -A',
            },
        evidence,
        fix: {
          steps: install(topology),
          confirm: { text: 'The nodes turn Ready within a minute.', command: 'kubectl get nodes' },
        },
      },
    ];
  },
};
