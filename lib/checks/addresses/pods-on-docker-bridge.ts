import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import type { FixStep } from '@/lib/checks/finding';
import { recreatePods, showPods } from '@/lib/checks/fixes/nodes';
import { onEach } from '@/lib/checks/fixes/services';
import { quotePodIp } from '@/lib/checks/quote';
import { contains, overlaps, toRange } from '@/lib/net/range';
import { cniTitle } from '@/lib/topology/cni/titles';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, unique } from '@/lib/util/collections';
import { isAtLeast } from '@/lib/util/version';
import { list, who } from '@/lib/util/words';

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

export const podsOnDockerBridge: Check = {
  id: 'pods-on-docker-bridge',
  family: 'addresses',
  title: "Pods on Docker's bridge",
  explanation:
    "With Docker as the runtime, pods use the CNI only if the kubelet (before 1.24) or cri-dockerd (since) is started with --network-plugin=cni. Otherwise they land on docker0, which has the same range on every host and is routed nowhere. The node stays Ready, and the CNI's own pods look healthy.",
  proof: `A pod's address is in ${DOCKER_BRIDGE}, on a node that a CNI serves with another range.`,
  quietOn: [
    'An idle docker0',
    "flannel feeding Docker's --bip",
    'A pod range that really is in 172.17.0.0/16',
  ],
  remedy: 'Start the kubelet or cri-dockerd with --network-plugin=cni, then recreate the pods.',
  run(topology) {
    const { podAddresses, network, facts } = topology;
    if (network.cni === 'unknown' || network.ipam === 'cloud') return NOT_APPLICABLE;
    if (network.pools.some(({ cidr }) => overlaps(cidr, DOCKER_BRIDGE))) return NOT_APPLICABLE;
    if (!facts.one('pod') && !facts.wholeListing('pod')) return needs(GET.pods);
    const bridge = toRange(DOCKER_BRIDGE);
    const usesDocker = ({ node }: Machine) => node?.runtime?.startsWith('docker') ?? true;
    const strays = podAddresses.filter(
      ({ machine, ip, inRange }) => !inRange && usesDocker(machine) && contains(bridge, ip),
    );
    const nodes = unique(strays.map(({ machine }) => machine));
    if (!isNonEmpty(nodes)) return [];
    const cni = cniTitle(network.cni);
    const expected = list(network.pools.map(({ cidr }) => cidr)) || `${cni}'s range`;
    return [
      {
        severity: 'error',
        nodes,
        title: `Pods on ${who(nodes)} get their addresses from Docker's bridge, not from ${cni}`,
        effect: 'No other node can reach them, and they cannot reach pods elsewhere.',
        settle: strays.some(({ inRange }) => inRange === false)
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
        evidence: strays.map(({ pod, ip }) => quotePodIp(pod, ip)),
        fix: {
          steps: onEach(nodes, (machine) => [...handOverToCni(machine, topology), recreatePods(machine)]),
          warning: 'The pods there restart.',
          confirm: showPods(nodes[0], `Its pods have addresses in ${expected}.`),
        },
      },
    ];
  },
};
