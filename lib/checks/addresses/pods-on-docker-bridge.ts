import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { showPods } from '@/lib/fixes/nodes';
import { saveAndRecreatePods } from '@/lib/fixes/pods';
import { onEach } from '@/lib/fixes/services';
import { quoteHost, quotePodIp, type Quote } from '@/lib/topology/quote';
import { cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { contains, overlaps, toRange } from '@/lib/net/range';
import { settingOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { podSpace } from '@/lib/topology/overlaps';
import type { PodAddress } from '@/lib/topology/pod-addresses';
import { cidrsOf } from '@/lib/topology/range-settings';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, unique } from '@/lib/util/collections';
import { isAtLeast } from '@/lib/util/version';
import { list, who } from '@/lib/util/words';
import { dockerBridgesOn } from '@/lib/topology/ranges/docker-bridges';

const DOCKER_BRIDGE = '172.17.0.0/16';

/** The kubelet's flag is right before 1.24 and stops it from starting after, so the version decides. */
function handOverToCni({ name: on, node }: Machine, { network }: Topology): FixStep[] {
  if (network.ipam === 'flannel-etcd') {
    const text =
      "Start Docker with flannel's subnet: --bip=$FLANNEL_SUBNET --mtu=$FLANNEL_MTU, from /run/flannel/subnet.env. Then restart it.";
    return [{ text, on, command: 'sudo systemctl restart docker' }];
  }
  const modern = isAtLeast(node?.kubeletVersion, '1.24');
  const kubelet = {
    text: `${modern === undefined ? 'Before Kubernetes 1.24: add' : 'Add'} --network-plugin=cni to the kubelet's flags (with kubeadm, in /var/lib/kubelet/kubeadm-flags.env) and restart it.`,
    on,
    command: 'sudo systemctl restart kubelet',
  };
  const criDockerd = {
    text: `${modern === undefined ? 'From 1.24 on: add' : 'Add'} --network-plugin=cni to cri-dockerd's command line and restart it. Do not give the flag to the kubelet: it would not start.`,
    on,
    command: 'sudo systemctl edit --full cri-docker && sudo systemctl restart cri-docker',
  };
  if (modern === undefined) return [kubelet, criDockerd];
  return [modern ? criDockerd : kubelet];
}

const usesDocker = ({ node }: Machine) => node?.runtime?.startsWith('docker') ?? true;

/** The command line which leaves pods to Docker's own network. */
function pluginUnset({ facts, node }: Machine, { install, network }: Topology): Quote | undefined {
  if (network.ipam === 'flannel-etcd' || network.agents.length === 0) return undefined;
  const shim = settingOn(facts, 'cri-dockerd', 'network-plugin');
  if (shim)
    return shim.value === ''
      ? quoteHost(shim.origin, 'cri-dockerd --network-plugin=', '--network-plugin=')
      : undefined;
  const commandLine = facts.whole('setting', 'kubelet');
  const flag = (flagName: string) => settingOn(facts, 'kubelet', flagName)?.value;
  const hasDockershim =
    isAtLeast(node?.kubeletVersion ?? flag('version') ?? install.version, '1.24') === false;
  const isUnset =
    hasDockershim && !flag('network-plugin') && (flag('container-runtime') ?? 'docker') === 'docker';
  return commandLine && isUnset
    ? quoteHost(commandLine, 'The kubelet runs without --network-plugin.')
    : undefined;
}

const docker0On = (machine: Machine, topology: Topology) =>
  dockerBridgesOn(machine, topology).find(({ device }) => device === 'docker0');

function podsOnBridge(topology: Topology): PodAddress[] {
  const { machines, network } = topology;
  const meant = podSpace(network).map(({ cidr }) => toRange(cidr));
  const strays = machines.all.filter(usesDocker).flatMap((machine) => {
    const bridge = toRange(docker0On(machine, topology)?.cidr ?? DOCKER_BRIDGE);
    const own = machine.podAddresses.filter(({ ip, inRange }) => !inRange && contains(bridge, ip));
    return own.length === 0 || meant.some((range) => overlaps(range, bridge)) ? [] : own;
  });
  // On a single node with no CNI, Docker's bridge is a working pod network.
  return network.cni !== 'unknown' || unique(strays.map(({ machine }) => machine)).length > 1 ? strays : [];
}

export const podsOnDockerBridge: Check = {
  id: 'pods-on-docker-bridge',
  family: 'addresses',
  title: "Pods on Docker's bridge",
  explanation:
    "With Docker as the runtime, pods use the CNI only if the kubelet (before 1.24) or cri-dockerd (since) is started with --network-plugin=cni. Otherwise they land on docker0, which has the same range on every host and is routed nowhere. The node stays Ready, and the CNI's own pods look healthy.",
  proof: `A pod's address is docker0's (${DOCKER_BRIDGE} by default) on a node that a CNI serves with another range, or the kubelet or cri-dockerd runs with no network plugin.`,
  quietOn: [
    'An idle docker0',
    "flannel feeding Docker's --bip",
    'A pod range that really is in 172.17.0.0/16',
  ],
  remedy: 'Start the kubelet or cri-dockerd with --network-plugin=cni, then recreate the pods.',
  breaks: ['pod-addresses'],
  run(topology) {
    const { network, facts } = topology;
    if (network.ipam === 'cloud') return NOT_APPLICABLE;
    const strays = podsOnBridge(topology);
    const unset = describedHosts(topology).flatMap((machine) => {
      const quote = usesDocker(machine) && pluginUnset(machine, topology);
      return quote ? { machine, quote } : [];
    });
    const nodes = unique([...strays, ...unset].map(({ machine }) => machine));
    if (!isNonEmpty(nodes)) {
      if (network.cni === 'unknown') return NOT_APPLICABLE;
      return (facts.one('pod') ?? facts.wholeListing('pod')) ? [] : needs(GET.pods);
    }
    const cni = network.cni === 'unknown' ? 'a CNI' : cniTitle(network.cni);
    const expected = list(cidrsOf(network.pools)) || `${cni}'s range`;
    return [
      {
        severity: 'error',
        nodes,
        title: `Pods on ${who(nodes)} get their addresses from Docker's bridge, not from ${cni}`,
        effect: 'No other node can reach them, and they cannot reach pods elsewhere.',
        settle:
          unset.length > 0 ||
          strays.some(({ inRange, machine }) => inRange === false || docker0On(machine, topology))
            ? undefined
            : {
                text: "See whether that range is docker0's.",
                on: nodes[0].name,
                command: 'ip addr show docker0',
              },
        compared: [
          ...strays.map(({ pod, ip }) => ({ label: pod.name, value: ip, note: 'docker0', wrong: true })),
          { label: 'expected', value: expected },
        ],
        evidence: [...strays.map(({ pod, ip }) => quotePodIp(pod, ip)), ...unset.map(({ quote }) => quote)],
        fix: {
          steps: onEach(nodes, (machine) => [
            ...handOverToCni(machine, topology),
            ...saveAndRecreatePods(machine),
          ]),
          warning: 'The pods there restart.',
          confirm: showPods(nodes[0], `Its pods have addresses in ${expected}.`),
        },
      },
    ];
  },
};
