import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { quoteValue } from '@/lib/checks/quote';
import { originOf } from '@/lib/evidence/known';
import { contains, familyOf, likelySubnet, widen } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { NAT_ADDRESS } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, shared, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, count, list, who } from '@/lib/util/words';
import { advertisedEnds, quoteEnd, showEnds, usesFlannel, type End } from './ends';
import { betterAddress, pinInterface } from './interface-fix';
import { behindNat } from './nat';

const ownsAddress = ({ machine, ip }: End) => machine.addresses.includes(ip);

/** All who advertise one address, except a node whose own address it really is. */
function sharers(ends: End[]): NonEmpty<End>[] {
  return shared(ends, ({ ip }) => ip).flatMap(([ip, group]) => {
    // WireGuard learns each peer's real port, so several nodes can sit behind one public address.
    if (isPublic(ip) && group[0].annotations.backend === 'wireguard') return [];
    const owners = group.filter(ownsAddress);
    const blamed =
      owners.length === 1 && ip !== NAT_ADDRESS ? group.filter((end) => !ownsAddress(end)) : group;
    return isNonEmpty(blamed) ? [blamed] : [];
  });
}

/**
 * Nodes advertise either their own Node address or another NIC's. All on another NIC is a data
 * network; when the two kinds are mixed and share no subnet, the smaller side is cut off.
 */
function outliers(ends: End[], hasPeers: boolean): End[] {
  const usual = ({ ip }: End) =>
    ip !== NAT_ADDRESS || ends.some((peer) => peer.ip !== ip && contains('10.0.0.0/16', peer.ip));
  const judged = ends.filter(({ machine }) => machine.addresses.length > 0);
  const ownSubnets = new Set(
    judged.filter((end) => ownsAddress(end) && usual(end)).map(({ ip }) => likelySubnet(ip)),
  );
  const isForeign = (end: End) => !ownSubnets.has(likelySubnet(end.ip)) && !end.annotations.chosenIp;
  const [foreign, own] = [judged.filter(isForeign), judged.filter((end) => !isForeign(end))];
  const oneNetwork = unique(foreign.map(({ ip }) => widen(ip, familyOf(ip) === 4 ? 16 : 48))).length === 1;
  if (own.length > 0 && !(oneNetwork && foreign.length > own.length)) return foreign;
  if (own.length > 0) return own.filter(({ annotations }) => !annotations.chosenIp);
  return hasPeers ? ends.filter((end) => !usual(end)) : [];
}

/** Whether the cluster has a second node, though its end may not be in the evidence. */
const hasOtherNodes = ({ facts, machines }: Topology): boolean =>
  machines.nodes.length > 1 ||
  (!facts.wholeListing('node') &&
    (machines.all.length > 1 ||
      facts.one('fdb') !== undefined ||
      facts.all('route').some(({ via, device }) => via && device?.startsWith('flannel'))));

function titleOf(ends: NonEmpty<End>, isShared: boolean): string {
  const [{ ip }] = ends;
  if (ends.length > 1 && isShared) return `${who(ends)} advertise the same address, ${ip}, to flannel`;
  if (isShared) return `${who(ends)} advertises another node's address, ${ip}, to flannel`;
  if (ends.length === 1 && ip === NAT_ADDRESS) return `${who(ends)} advertises its NAT address to flannel`;
  return `${who(ends)} ${agree(ends, 'advertises', 'advertise')} to flannel on a network that the other nodes do not use`;
}

function describe(ends: NonEmpty<End>, peers: End[], isShared: boolean, topology: Topology): Problem {
  const [first] = ends;
  const [peer] = peers;
  const certain = isShared || (first.ip === NAT_ADDRESS && ends.length === 1 && !ownsAddress(first));
  const addresses = list(unique(ends.map(({ ip }) => ip)), 2);
  const peerSubnet = list(unique(peers.map(({ ip }) => likelySubnet(ip))), 2);
  const own = betterAddress(first);
  const { node, origin } = first.machine;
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
    evidence: [
      ...ends.map(quoteEnd),
      ...(own
        ? [
            quoteValue(
              node ? originOf(node, 'internalIps') : origin,
              first.name,
              node ? 'InternalIP' : 'address',
              own,
            ),
          ]
        : []),
    ],
    fix: {
      steps: pinInterface(ends, topology),
      confirm: showEnds(first, 'Each node shows an address of its own, on the network that they share.'),
    },
    links: [
      { nodes: ends.map(({ name }) => name), peers: 'all', state: 'broken', reason: `sent to ${addresses}` },
    ],
  };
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
  run(topology) {
    if (!usesFlannel(topology)) return NOT_APPLICABLE;
    const all = advertisedEnds(topology);
    if (all.length === 0) return needs(GET.nodes);
    const groups = sharers(all);
    const blamed = new Set(groups.flat());
    const rest = all.filter((end) => !blamed.has(end));
    const natted = new Set(behindNat(topology, all)?.ends);
    const odd = outliers(rest, rest.length > 1 || (groups.length === 0 && hasOtherNodes(topology))).filter(
      (end) => !natted.has(end),
    );
    for (const end of odd) blamed.add(end);
    const peers = all.filter((end) => !blamed.has(end));
    return [
      ...groups.map((ends) => describe(ends, peers, true, topology)),
      ...(isNonEmpty(odd) ? [describe(odd, peers, false, topology)] : []),
    ];
  },
};
