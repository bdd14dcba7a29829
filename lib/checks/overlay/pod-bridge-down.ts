import { machineCheck } from '@/lib/checks/machine-check';
import { onEach } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { BRIDGE, cutOffOn } from '@/lib/topology/links/pod-bridge';
import { namesOf } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { GET } from '@/lib/fixes/commands';

const attach = (on: string): FixStep => ({
  text: "Put the pods' devices back on it.",
  on,
  command: `for veth in $(ip -o link show type veth | grep -v ' master ' | grep -oE 'veth[0-9a-f]{8}'); do sudo ip link set $veth master ${BRIDGE} && sudo bridge link set dev $veth hairpin on; done`,
});

export const podBridgeDown = machineCheck({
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
  look: cutOffOn,
  couldShow: ({ facts }) => facts.on('link').length > 0,
  describe(hosts) {
    const show = { on: hosts[0].name, command: `ip link show ${BRIDGE}; ip link show master ${BRIDGE}` };
    return {
      title: `The pods on ${who(hosts)} are cut off from their bridge, ${BRIDGE}`,
      effect: 'They stay Running, and reach nothing: no other pod, no Service, and not their own node.',
      settle: {
        text: 'See whether pods run there. If none does, the first was only starting.',
        command: GET.pods,
      },
      fix: {
        steps: onEach(hosts, ({ name }) => [
          { text: 'Bring the bridge up.', on: name, command: `sudo ip link set ${BRIDGE} up` },
          ...(hosts.some(({ isDetached }) => isDetached) ? [attach(name)] : []),
        ]),
        confirm: { ...show, text: 'Its state is UP, and it has a port for each pod.' },
      },
      links: [{ nodes: namesOf(hosts), peers: 'all', state: 'broken', reason: `${BRIDGE} is down` }],
    };
  },
});
