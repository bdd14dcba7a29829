import type { Check } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteHost } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { linksOn, routesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, namesOf } from '@/lib/util/collections';
import { millisecondsOf } from '@/lib/util/time';
import { who } from '@/lib/util/words';
import { faultsOnHosts } from './hosts';

const BRIDGE = 'cni0';

/** The bridge plugin's names have eight digits, and Docker's seven. */
const POD_VETH = /^veth[\da-f]{8}$/;

/** A node's first pod has its veth a moment before the bridge has a carrier. */
const STARTING_MS = 30_000;

export function cutOffOn({ facts: own, pods }: Machine, { facts }: Topology) {
  const links = linksOn(own);
  const bridge = links.find((link) => link.name === BRIDGE);
  if (bridge?.up !== false) return undefined;
  const routed = new Set(routesOn(own).flatMap(({ to, device }) => (to.startsWith('fe80:') ? [] : device)));
  const veth = links.find(
    (link) =>
      POD_VETH.test(link.name) && link.up && (link.master ?? BRIDGE) === BRIDGE && !routed.has(link.name),
  );
  if (!veth) return undefined;
  const seenAt = millisecondsOf(bridge.origin.time) || Infinity;
  const runsPods = pods.some(
    ({ phase, hostNetwork, createdAt }) =>
      phase === 'Running' && hostNetwork === false && seenAt - millisecondsOf(createdAt) > STARTING_MS,
  );
  if (!runsPods && facts.wholeListing('pod')) return undefined;
  const place = veth.master ? `a port of ${BRIDGE}` : 'a port of no bridge';
  return {
    runsPods,
    isDetached: !veth.master,
    quotes: [
      quoteHost(bridge.origin, `${BRIDGE} is down.`, 'down'),
      quoteHost(veth.origin, `A pod's device ${veth.name} is up, and ${place}.`),
    ],
  };
}

const bringUp = (on: string): FixStep => ({
  text: 'Bring the bridge up.',
  on,
  command: `sudo ip link set ${BRIDGE} up`,
});

const attach = (on: string): FixStep => ({
  text: "Put the pods' devices back on it.",
  on,
  command: `for veth in $(ip -o link show type veth | grep -v ' master ' | grep -oE 'veth[0-9a-f]{8}'); do sudo ip link set $veth master ${BRIDGE} && sudo bridge link set dev $veth hairpin on; done`,
});

export const podBridgeDown: Check = {
  id: 'pod-bridge-down',
  family: 'overlay',
  title: "The pods' bridge is down",
  explanation:
    "Under flannel, a node's pods hang on the bridge cni0. Restarting the host's network can take the bridge down, or the pods' devices off it. The CNI touches neither again until a pod starts, so the pods stay Running with no network, and the node still answers on the overlay.",
  proof: "cni0 is down while a pod's veth is up, as its port or as a port of nothing.",
  quietOn: [
    'A bridge with no pods',
    'A first pod that is starting',
    "Docker's veths, and those with a route of their own",
  ],
  remedy: "Bring the bridge up, and put the pods' devices back on it.",
  breaks: ['pod-bridge'],
  explainedBy: ['networkmanager-manages-cni-devices'],
  run(topology) {
    const hosts = faultsOnHosts(topology, cutOffOn);
    if (!isNonEmpty(hosts)) return unlessUnseen([], topology.facts.one('link') !== undefined);
    const show = { on: hosts[0].name, command: `ip link show ${BRIDGE}; ip link show master ${BRIDGE}` };
    return [
      {
        severity: 'error',
        nodes: hosts,
        title: `The pods on ${who(hosts)} are cut off from their bridge, ${BRIDGE}`,
        effect: 'They stay Running, and reach nothing: no other pod, no Service, and not their own node.',
        settle: hosts.some(({ runsPods }) => runsPods)
          ? undefined
          : { ...show, text: 'If it is up by now, a pod was only starting.' },
        evidence: hosts.flatMap(({ quotes }) => quotes),
        fix: {
          steps: onEach(hosts, ({ name }) => [
            bringUp(name),
            ...(hosts.some(({ isDetached }) => isDetached) ? [attach(name)] : []),
          ]),
          confirm: { ...show, text: 'Its state is UP, and it has a port for each pod.' },
        },
        links: [{ nodes: namesOf(hosts), peers: 'all', state: 'broken', reason: `${BRIDGE} is down` }],
      },
    ];
  },
};
