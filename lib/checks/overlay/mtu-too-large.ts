import type { Check } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { recreatePods } from '@/lib/checks/fixes/nodes';
import { onEach, restartAgent, restartAllAgents } from '@/lib/checks/fixes/services';
import { describedHosts, unlessUnseen } from '@/lib/checks/hosts';
import { underlayOn } from '@/lib/topology/links/devices';
import { networkedPods } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { faultsOnHosts, namesOf } from './hosts';
import { podMtuOn, quoteMtu } from './mtu';
import { excessOn } from './mtu-excess';

/** ping's -s leaves out the IP and ICMP headers. */
const PING_HEADERS = 28;

function lowerMtu(topology: Topology, room: number, overhead: number): FixStep {
  switch (topology.network.cni) {
    case 'calico':
    case 'canal':
      return {
        text: `Set Calico's MTU to ${room}: veth_mtu in its ConfigMap, or spec.calicoNetwork.mtu in the operator's Installation. A CNI config that your installer writes needs "mtu": ${room} too.`,
      };
    case 'cilium':
      return {
        text: "Give Cilium the network's MTU. It takes off the overhead itself.",
        command: sh`cilium config set mtu ${room + overhead}`,
      };
    case 'weave':
      return {
        text: "Set Weave's MTU. Each host takes it at its next boot.",
        command: sh`kubectl -n kube-system set env daemonset/weave-net -c weave WEAVE_MTU=${room}`,
      };
    default:
      return {
        text: `Give pods an MTU of ${room}. flannel derives it from its interface when it starts, or from "MTU": ${room + overhead} under Backend in net-conf.json (0.21.3 and later). Remove any larger "mtu" from the CNI config, and delete flannel's device and cni0, which keep the old value.`,
      };
  }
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
  run(topology) {
    const hosts = faultsOnHosts(topology, excessOn).sort((a, b) => a.room - b.room);
    if (!isNonEmpty(hosts))
      return unlessUnseen(
        [],
        describedHosts(topology).some((host) => podMtuOn(topology, host) && underlayOn(topology, host)),
      );
    const [{ name, pods, limit, overhead, room }] = hosts;
    const others = topology.machines.all.filter((machine) => machine.name !== name);
    const [peer = 'NODE_ADDRESS'] = others.flatMap(({ addresses }) => addresses);
    const pod = limit.pod ?? others.flatMap(networkedPods)[0]?.ips?.[0] ?? 'POD_ADDRESS';
    const ping = (bytes: number, address: string) => ({
      on: name,
      command: sh`ping -c 2 -M do -s ${bytes - PING_HEADERS} ${address}`,
    });
    return [
      {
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
          { label: 'expected pod MTU', value: `${room} or less` },
        ],
        evidence: hosts.flatMap((host) => [
          quoteMtu(host.pods),
          quoteMtu({ ...host.limit, bytes: host.limit.fits ?? host.limit.bytes }),
        ]),
        fix: {
          steps: [
            { text: `If ${limit.of} should carry more, raise it and change nothing else. Otherwise:` },
            lowerMtu(topology, room, overhead),
            hosts.length > 1 ? restartAllAgents(topology) : restartAgent(hosts[0].machine, topology),
            ...onEach(hosts, ({ machine }) => [
              {
                ...recreatePods(machine),
                text: `Recreate the pods on ${machine.name}: each keeps the MTU that it started with.`,
              },
            ]),
          ],
          warning: 'Recreating pods interrupts them, and those that no controller owns do not come back.',
          confirm: {
            ...ping(room, pod),
            text: 'A full-size packet reaches a pod on another node.',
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
      },
    ];
  },
};
