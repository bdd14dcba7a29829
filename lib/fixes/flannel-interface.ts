import { chain } from './commands';
import { onEach, restartAgent, restartKubelet } from './services';
import type { FixStep } from '@/lib/knowledge/fix';
import { familyOf, ofFamily } from '@/lib/net/range';
import { flannelVersion } from '@/lib/topology/cni/agents';
import type { Topology } from '@/lib/topology/topology';
import { unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { isAtLeast } from '@/lib/util/version';
import { betterAddress, type End } from '@/lib/topology/cni/flannel-ends';

export function showEnds({ annotations }: End, text: string): FixStep {
  const path = `.metadata.annotations.${annotations.prefix.replaceAll('.', '\\.')}public-ip`;
  return {
    text,
    command: sh`kubectl get nodes -o ${`custom-columns=NAME:.metadata.name,PUBLIC-IP:${path}`}`,
  };
}

function findInterface(end: End, then: string): FixStep {
  const address = betterAddress(end);
  const which = address ? `that holds ${address}` : 'on the network that all nodes share';
  return {
    text: `Find the interface ${which}. ${then}`,
    on: end.name,
    command: address ? sh`ip -br addr show to ${address}` : 'ip -br addr',
  };
}

function pinByAnnotation(end: End, topology: Topology): FixStep[] {
  const { prefix, chosenIp } = end.annotations;
  const key = familyOf(end.ip) === 4 ? 'ip' : 'ipv6';
  const changes = [
    `${prefix}node-public-${key}=${betterAddress(end)}`,
    ...(chosenIp ? [`${prefix}public-${key}-overwrite-`] : []),
  ];
  return [
    {
      text: `Tell flannel on ${end.name} which address to use.`,
      command: sh`kubectl annotate node ${end.name} --overwrite ${changes}`,
    },
    restartAgent(end.machine, topology),
  ];
}

/** Every node runs the same DaemonSet, so the pattern must match an address on each of them. */
function pinByPattern(end: End, { network, machines }: Topology): FixStep[] {
  const addresses = machines.nodes
    .flatMap(({ node }) => ofFamily(node.internalIps ?? [], 4))
    .filter((ip) => ip !== end.ip);
  const prefixes = unique(addresses.map((ip) => ip.replace(/\d+$/, '').replaceAll('.', '\\.')));
  const pinned = network.agents.some(({ flags }) => flags?.iface ?? flags?.['iface-regex']);
  const editable = network.agents.map(
    ({ namespace = 'kube-system', name }) => sh`-n ${namespace} daemonset/${name}`,
  );
  if (pinned || prefixes.length === 0 || !betterAddress(end)) {
    const edit = {
      text: "Name that interface in flanneld's --iface flag. Its pods restart one by one.",
      command: chain(...editable.map((target) => `kubectl edit ${target}`)),
    };
    return [findInterface(end, 'Its name may differ between nodes: --iface can be repeated.'), edit];
  }
  const setting = sh`${`FLANNELD_IFACE_REGEX=^(${prefixes.join('|')})`}`;
  return [
    {
      text: "Make flannel choose the interface on the nodes' own network. Its pods restart one by one.",
      command: chain(...editable.map((target) => `kubectl set env ${target} -c '*flannel*' ${setting}`)),
    },
  ];
}

export function pinInterface(ends: NonEmpty<End>, topology: Topology): FixStep[] {
  const { network, install } = topology;
  const [first] = ends;

  const byInstaller = install.fixes.cni?.flannelInterface?.(network.cni);
  if (byInstaller && !install.profile.cni?.builtIn) return [findInterface(first, byInstaller)];
  if (byInstaller && network.agents.length === 0) {
    return onEach(ends, (end) => [
      findInterface(end, byInstaller),
      restartKubelet(end.machine, install, `Restart ${install.installer}.`),
    ]);
  }
  const flagWins = network.agents.some(
    ({ flags }) => flags?.iface ?? flags?.['iface-regex'] ?? flags?.['iface-can-reach'],
  );
  const annotatable = isAtLeast(flannelVersion(network.agents), '0.25.3');
  if (annotatable && !flagWins && ends.length <= 3 && ends.every(betterAddress)) {
    return ends.flatMap((end) => pinByAnnotation(end, topology));
  }
  if (network.agents.length > 0) return pinByPattern(first, topology);
  return onEach(ends, (end) => [
    findInterface(end, 'Start flanneld with that name as --iface.'),
    restartAgent(end.machine, topology),
  ]);
}
