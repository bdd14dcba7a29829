import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { usesFlannel } from '@/lib/topology/cni/flannel';
import { quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import { originOf } from '@/lib/evidence/known';
import { likelySubnet } from '@/lib/net/range';
import { NAT_ADDRESS } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, namesOf, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, count, list, who } from '@/lib/util/words';
import { advertisedEnds, betterAddress, quoteEnd, type End } from '@/lib/topology/cni/flannel-ends';
import { pinInterface, showEnds } from '@/lib/fixes/flannel-interface';
import {
  behindNat,
  hasOtherNodes,
  outliers,
  ownsAddress,
  sharers,
} from '@/lib/topology/cni/flannel-odd-ends';
import { answersPeers } from '@/lib/topology/traffic/tried';

function titleOf(ends: NonEmpty<End>, isShared: boolean): string {
  const [{ ip }] = ends;
  if (ends.length > 1 && isShared) return `${who(ends)} advertise the same address, ${ip}, to flannel`;
  if (isShared) return `${who(ends)} advertises another node's address, ${ip}, to flannel`;
  if (ends.length === 1 && ip === NAT_ADDRESS) return `${who(ends)} advertises its NAT address to flannel`;
  return `${who(ends)} ${agree(ends, 'advertises', 'advertise')} to flannel on a network that the other nodes do not use`;
}

function quoteOwnAddress(end: End): Quote[] {
  const own = betterAddress(end);
  const { name, node, origin } = end.machine;
  if (!own) return [];
  return [
    quoteValue(node ? originOf(node, 'internalIps') : origin, name, node ? 'InternalIP' : 'address', own),
  ];
}

function describe(ends: NonEmpty<End>, peers: End[], isShared: boolean, topology: Topology): Problem {
  const [first] = ends;
  const [peer] = peers;
  const certain =
    isShared ||
    answersPeers(topology, first.name, first.ip) === false ||
    (first.ip === NAT_ADDRESS && ends.length === 1 && !ownsAddress(first));
  const addresses = list(unique(ends.map(({ ip }) => ip)), 2);
  const peerSubnet = list(unique(peers.map(({ ip }) => likelySubnet(ip))), 2);

  return {
    severity: 'error',
    nodes: ends,
    title: titleOf(ends, isShared),
    effect: `Tunnel packets for ${agree(ends, 'it', 'them')} go to ${addresses} and never arrive, so pods there cannot talk to pods on other nodes.`,
    settle: certain
      ? undefined
      : {
          text: 'See whether another node can reach that address.',
          on: peer?.name,
          command: sh`ping -c 2 ${first.ip}`,
        },
    compared: [
      ...ends.map((end) => ({
        label: end.name,
        value: end.ip,
        note: betterAddress(end) && `its own address is ${betterAddress(end)}`,
        wrong: true,
      })),
      peerSubnet
        ? { label: count(peers.length, 'other node'), value: peerSubnet }
        : { label: 'expected', value: 'an address of its own for each' },
    ],
    evidence: [...ends.map(quoteEnd), ...quoteOwnAddress(first)],
    fix: {
      steps: pinInterface(ends, topology),
      confirm: showEnds(first, 'Each node shows an address of its own, on the network that they share.'),
    },
    links: [{ nodes: namesOf(ends), peers: 'all', state: 'broken', reason: `sent to ${addresses}` }],
  };
}

/** A host's forwarding table shows what its peers advertise, though not who they are. */
function sentToNat({ facts }: Topology): Problem[] {
  const entries = facts
    .all('fdb')
    .filter(({ device, to }) => device.startsWith('flannel') && to === NAT_ADDRESS);
  if (entries.length === 0) return [];
  return [
    {
      severity: 'error',
      nodes: [],
      title: `Some nodes advertise their NAT address, ${NAT_ADDRESS}, to flannel`,
      effect: 'Tunnel packets for them never arrive, so pods there cannot talk to pods on other nodes.',
      settle: { text: 'See which nodes have it as their public-ip.', command: GET.nodes },
      evidence: entries.map(({ origin, mac, to }) => quoteHost(origin, `${mac} dst ${to}`, to)),
      fix: {
        steps: [
          { text: "Name the interface that the nodes share in flanneld's --iface flag, and restart it." },
        ],
      },
    },
  ];
}

export const flannelWrongInterface: Check = {
  id: 'flannel-wrong-interface',
  family: 'flannel',
  title: 'flannel on the wrong interface',
  explanation:
    "flannel uses the interface of the default route, and never looks at the Node's InternalIP. On a machine with several interfaces that can be one which its peers cannot reach, such as Vagrant's NAT interface with 10.0.2.15 on every machine. All nodes stay Ready while pod traffic between them is lost.",
  proof: 'Several nodes advertise one public-ip, or a few advertise on a network that the rest do not use.',
  quietOn: [
    '10.0.2.15 that is present and not advertised',
    'A single node',
    'A data network that all nodes use',
    'An address that an admin chose by annotation',
  ],
  remedy: 'Name the interface or the address for flannel, and restart it.',
  breaks: ['cni-agent-ready', 'encapsulation', 'route'],
  run(topology) {
    if (!usesFlannel(topology)) return NOT_APPLICABLE;
    const all = advertisedEnds(topology);
    const fromTables = all.length < 2 ? sentToNat(topology) : [];
    if (all.length === 0 && fromTables.length === 0) return needs(GET.nodes);
    const groups = sharers(all);
    const blamed = new Set(groups.flat());
    const rest = all.filter((end) => !blamed.has(end));
    const natted = new Set(behindNat(topology, all)?.ends);
    const odd = outliers(rest, rest.length > 1 || (groups.length === 0 && hasOtherNodes(topology))).filter(
      (end) => !natted.has(end) && (end.ip === NAT_ADDRESS || !answersPeers(topology, end.name, end.ip)),
    );
    for (const end of odd) blamed.add(end);
    if (blamed.size === 0) return fromTables;
    const peers = all.filter((end) => !blamed.has(end));
    return [
      ...groups.map((ends) => describe(ends, peers, true, topology)),
      ...(isNonEmpty(odd) ? [describe(odd, peers, false, topology)] : []),
    ];
  },
};
