import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { showEnds } from '@/lib/fixes/flannel-interface';
import { onEach, restartAgent } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { usesFlannel } from '@/lib/topology/cni/flannel';
import { behindNat, externalIpOf } from '@/lib/topology/cni/flannel-odd-ends';
import type { Topology } from '@/lib/topology/topology';
import { isPresent, namesOf, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { advertisedEnds, quoteEnd, type End } from '@/lib/topology/cni/flannel-ends';
import { answersPeers } from '@/lib/topology/traffic/tried';

function advertisePublicAddress(ends: End[], topology: Topology): FixStep[] {
  const text = topology.install.fixes.cni?.flannelPublicAddress;
  if (text) return [{ text }];
  return onEach(ends, (end) => [
    {
      text: `Make flannel on ${end.name} advertise its public address.`,
      command: sh`kubectl annotate node ${end.name} --overwrite ${`${end.annotations.prefix}public-ip-overwrite=${externalIpOf(end) ?? 'ITS-PUBLIC-ADDRESS'}`}`,
    },
    restartAgent(end.machine, topology),
  ]);
}

export const flannelEndpointBehindNat: Check = {
  id: 'flannel-endpoint-behind-nat',
  family: 'flannel',
  title: 'flannel advertises a private address across networks',
  explanation:
    'flannel advertises the address of its own interface. On a cloud machine that is the private one, even when the machine is reached through a public address. Nodes in another network or cloud then send tunnel packets to an address that they have no route to.',
  proof:
    'A node advertises a private address, and a peer has only public ones or is in a separate private network.',
  quietOn: ['Nodes in one routed private network, with or without public addresses'],
  remedy: 'Set public-ip-overwrite on each such node.',
  breaks: ['encapsulation', 'route'],
  run(topology) {
    if (!usesFlannel(topology) || topology.network.ipam !== 'podCIDR') return NOT_APPLICABLE;
    const all = advertisedEnds(topology);
    if (all.length === 0) return needs(GET.nodes);
    const { ends, peer } = behindNat(topology, all) ?? {};
    const target = ends?.find((end) => end !== peer);
    if (!ends || !peer || !target) return [];
    const answers = ends.map(({ name, ip }) => answersPeers(topology, name, ip)).find(isPresent);
    if (answers) return [];
    // Without a public address of its own in view, the private one may be routed after all.
    const isCutOff = answers === false || ends.some(externalIpOf);

    return [
      {
        severity: isCutOff ? 'error' : 'warning',
        nodes: ends,
        title: `${who(ends)} ${agree(ends, 'advertises a private address', 'advertise private addresses')} to flannel peers on another network`,
        effect: `Tunnel packets from ${peer.name} have no route there, so pods on the two sides cannot reach each other.`,
        settle:
          answers === false
            ? undefined
            : {
                text: `See whether ${peer.name} can reach that address.`,
                on: peer.name,
                command: sh`ping -c 2 ${target.ip}`,
              },
        compared: [
          ...ends.map((end) => ({
            label: end.name,
            value: end.ip,
            note: externalIpOf(end) && `reached at ${externalIpOf(end)}`,
            wrong: true,
          })),
          ...(ends.includes(peer) ? [] : [{ label: peer.name, value: peer.ip }]),
        ],
        evidence: unique([...ends, peer]).map(quoteEnd),
        fix: {
          steps: advertisePublicAddress(ends, topology),
          warning:
            "VXLAN is neither encrypted nor authenticated. Open its port to the other nodes' addresses only, or use the wireguard backend.",
          confirm: showEnds(target, 'Each node shows its public address.'),
        },
        links: [
          {
            nodes: namesOf(ends).filter((name) => name !== peer.name),
            peers: [peer.name],
            state: isCutOff && !ends.includes(peer) ? 'broken' : 'unknown',
            reason: 'sent to a private address',
          },
        ],
      },
    ];
  },
};
