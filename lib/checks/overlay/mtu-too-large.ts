import type { Check, Problem } from '@/lib/checks/check';
import { saveAndRecreatePods } from '@/lib/fixes/pods';
import { onEach, restartAllAgents } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import type { FixStep } from '@/lib/knowledge/fix';
import { underlayOn } from '@/lib/topology/links/devices';
import type { Machine } from '@/lib/topology/machines';
import { networkedPods } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { commonest, isNonEmpty, type NonEmpty, namesOf } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { faultsOnHosts } from './hosts';
import { lowerMtu, RECREATION_WARNING } from './lower-mtu';
import { podMtuOn, quoteMtu } from './mtu';
import { excessOn } from './mtu-excess';
import { narrowPaths, pingOfSize } from './narrow-path';

type Excess = NonNullable<ReturnType<typeof excessOn>> & { name: string; machine: Machine };

/** The MTU of the other hosts' interfaces, when these hosts' own are the limit and all others have room. */
function roomElsewhere(topology: Topology, hosts: NonEmpty<Excess>): number | undefined {
  const [{ pods, overhead }] = hosts;
  if (hosts.some(({ machine, limit }) => underlayOn(topology, machine)?.of !== limit.of)) return undefined;
  const narrow = new Set(namesOf(hosts));
  const others = describedHosts(topology).filter(({ name }) => !narrow.has(name));
  const usual = commonest(others.map((machine) => underlayOn(topology, machine)?.bytes));
  return usual !== undefined && usual >= pods.bytes + overhead ? usual : undefined;
}

function raisingSteps(hosts: NonEmpty<Excess>, elsewhere: number | undefined): FixStep[] {
  if (!elsewhere)
    return [
      { text: `If ${hosts[0].limit.of} should carry more, raise it and change nothing else. Otherwise:` },
    ];
  return [
    ...onEach(hosts, ({ name, limit }) => [
      {
        text: `Give ${limit.of} the MTU that the other nodes have, and have the host forget the narrow paths that it learnt. Set it in netplan, NetworkManager or DHCP too, so that it lasts.`,
        on: name,
        command: sh`sudo ip link set ${limit.of} mtu ${elsewhere} && sudo ip route flush cache`,
      },
    ]),
    { text: 'That is all, unless its network cannot carry so much. Only then go on.' },
  ];
}

/** A narrow interface also loses what other nodes' pods send to it, so they all need the lower MTU. */
function loweringSteps(topology: Topology, hosts: NonEmpty<Excess>): FixStep[] {
  const [{ room, overhead, machine }] = hosts;
  return [
    lowerMtu(topology, room, overhead),
    restartAllAgents(topology),
    ...saveAndRecreatePods(
      machine,
      `Recreate the pods on ${machine.name}, and on every other node where their MTU is over ${room}: each keeps the one that it started with.`,
    ),
  ];
}

function describe(topology: Topology, hosts: NonEmpty<Excess>): Problem {
  const [{ name, pods, limit, overhead, room }] = hosts;
  const others = topology.machines.all.filter((machine) => machine.name !== name);
  const [peer = 'NODE_ADDRESS'] = others.flatMap(({ addresses }) => addresses);
  const pod = limit.pod ?? others.flatMap(networkedPods)[0]?.ips?.[0] ?? 'POD_ADDRESS';
  const ping = (bytes: number, address: string) => ({
    on: name,
    command: pingOfSize(bytes, address),
  });
  const elsewhere = roomElsewhere(topology, hosts);
  return {
    severity: 'error',
    nodes: hosts,
    title: `Pods on ${who(hosts)} have an MTU of ${pods.bytes}, but only ${room} fits the network`,
    effect:
      'Small packets pass and full-size ones are lost, so connections to other nodes open and then hang.',
    settle: limit.certain
      ? undefined
      : {
          ...ping(pods.bytes + overhead, peer),
          text: 'See whether a packet of the full, wrapped size reaches another node.',
        },
    compared: [
      { label: 'pod MTU', value: String(pods.bytes), note: pods.of, wrong: true },
      ...(limit.wrapped ? [{ label: "tunnel's overhead", value: String(overhead) }] : []),
      { label: limit.of, value: String(limit.fits ?? limit.bytes) },
      ...(elsewhere ? [{ label: "other nodes' interfaces", value: String(elsewhere) }] : []),
      { label: 'expected pod MTU', value: `${room} or less` },
    ],
    evidence: hosts.flatMap((host) => [
      quoteMtu(host.pods),
      quoteMtu({ ...host.limit, bytes: host.limit.fits ?? host.limit.bytes }),
    ]),
    fix: {
      steps: [...raisingSteps(hosts, elsewhere), ...loweringSteps(topology, hosts)],
      warning: RECREATION_WARNING,
      confirm: {
        ...ping(elsewhere ? pods.bytes : room, pod),
        text: `A full-size packet reaches a pod on another node${elsewhere ? ', once the interface is raised' : ''}.`,
      },
    },
    links: [
      {
        nodes: namesOf(hosts),
        peers: 'all',
        state: 'broken',
        reason: `packets over ${room} bytes are lost`,
      },
    ],
  };
}

export const mtuTooLarge: Check = {
  id: 'mtu-too-large',
  family: 'overlay',
  title: 'Pod MTU too large for the network',
  explanation:
    "A tunnel adds its own headers to every packet: 50 bytes for VXLAN, 20 for IP-in-IP. When a pod's full-size packet plus those no longer fits the network between the nodes, it is lost. Pings, DNS and health checks pass, while TLS handshakes and large responses hang.",
  proof:
    "The pods' MTU plus the tunnel's overhead exceeds the MTU of the host's interface, or what pings show the path to carry.",
  quietOn: ['1450 on 1500', 'An idle bridge at 1500', "Cilium's devices at the network's own MTU"],
  remedy: "Set the pods' MTU to the network's less the overhead, and recreate the pods.",
  breaks: ['packet-size'],
  run(topology) {
    const hosts = faultsOnHosts(topology, excessOn).sort((a, b) => a.room - b.room);
    const paths = narrowPaths(topology, new Set(namesOf(hosts)));
    if (!isNonEmpty(hosts))
      return unlessUnseen(
        paths,
        describedHosts(topology).some((host) => podMtuOn(topology, host) && underlayOn(topology, host)),
      );
    return [describe(topology, hosts), ...paths];
  },
};
