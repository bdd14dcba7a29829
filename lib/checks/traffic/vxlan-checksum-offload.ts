import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import type { Known } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { GET } from '@/lib/fixes/commands';
import { cniProfile, CNIS } from '@/lib/knowledge/cnis';
import { backendOf, deviceOf } from '@/lib/knowledge/cnis/devices';
import type { CniProfile } from '@/lib/knowledge/cnis/profile';
import type { Machine } from '@/lib/topology/machines';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import type { Topology } from '@/lib/topology/topology';
import { quoteFlow, wireCaptures } from '@/lib/topology/traffic/losses';
import { podTrouble } from '@/lib/topology/traffic/symptoms';
import { tunnelOf } from '@/lib/topology/traffic/tunnel';
import { isPresent, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';

const VXLAN_PORTS = [8472, 4789];
const VXLAN_DEVICE = /^(?:flannel\.\d|vxlan|cilium_vxlan)/;

interface BadPacket {
  sender: Machine | undefined;
  port: number;
  quote: Quote;
}

function badPackets(topology: Topology): BadPacket[] {
  const { facts, machines } = topology;
  const logged = facts
    .all('event')
    .filter(({ type }) => type === 'udp-checksum-bad')
    .map((event) => ({
      sender: machines.find(event.subject ?? ''),
      port: Number(event.values?.port),
      quote: quoteEvent(event),
    }));
  // A sender's capture is taken before the NIC fills the checksum in, so there it always looks bad.
  const captured = wireCaptures(topology).flatMap((capture) =>
    capture.flows
      .filter(({ badChecksum, to }) => badChecksum && machines.find(to)?.name === capture.origin.host)
      .map((flow) => ({
        sender: machines.find(flow.from),
        port: flow.port ?? 0,
        quote: quoteFlow(capture, flow),
      })),
  );
  // Between virtual machines of one host nothing fills it in, and nothing minds.
  const isFailing = podTrouble(topology).length > 0;
  return [...logged, ...(isFailing ? captured : [])];
}

function deviceFor({ network }: Topology, port: number): string {
  const isOnPort = (cni: CniProfile) => backendOf(cni, 'vxlan')?.udpPort === port;
  const cnis = [cniProfile(network.cni), ...CNIS.filter(isOnPort), ...CNIS];
  return (
    deviceOf(
      cnis.map((cni) => backendOf(cni, 'vxlan')).find((backend) => backend && !backend.ovsPort),
      network.dataPath?.vni,
    ) ?? 'DEVICE'
  );
}

function describe(topology: Topology, packets: BadPacket[], offloads: Known<'offload'>[]): Problem {
  const offloading = offloads.filter(({ enabled }) => enabled);
  const known = unique(packets.map(({ sender }) => sender).filter(isPresent));
  const senders =
    known.length > 0 ? known : offloading.flatMap(({ origin }) => topology.machines.named(origin.host) ?? []);
  const device = offloading[0]?.device ?? deviceFor(topology, packets[0]?.port ?? 0);
  const on = senders[0]?.name;
  const rule = `ACTION=="add", SUBSYSTEM=="net", KERNEL=="${device}", RUN+="/sbin/ethtool -K %k tx-checksum-ip-generic off"`;
  return {
    severity: 'error',
    nodes: senders,
    affects: 'all',
    title: `VXLAN packets ${senders.length > 0 ? `from ${who(senders)}` : 'between nodes'} arrive with a bad checksum`,
    effect:
      "The receiving kernel discards them. Typically Services and DNS time out, or take 63 seconds, when the backend is on another node, while a pod's own address answers.",
    evidence: [
      ...packets.slice(0, 3).map(({ quote }) => quote),
      ...offloading.map(({ origin, device: name }) =>
        quoteHost(origin, `${name}: tx-checksum-ip-generic: on`, 'on'),
      ),
    ],
    fix: {
      steps: [
        {
          text: 'Have the kernel compute the checksums. Do this on every node.',
          on,
          command: sh`sudo ethtool -K ${device} tx-checksum-ip-generic off`,
        },
        {
          text: 'Keep it off when the device is made again, until the kernel or the NIC driver is upgraded.',
          on,
          command: sh`echo ${rule} | sudo tee /etc/udev/rules.d/90-vxlan-checksum.rules`,
        },
      ],
      confirm: {
        text: 'Services answer, and this count stops growing.',
        on: packets[0]?.quote.origin.host,
        command: 'nstat -az UdpInCsumErrors',
      },
    },
  };
}

export const vxlanChecksumOffload: Check = {
  id: 'vxlan-checksum-offload',
  family: 'traffic',
  title: 'VXLAN checksum offload corrupts packets',
  explanation:
    "Some kernels and virtual NICs, vmxnet3 among them, leave a VXLAN packet's outer checksum wrong when its device offloads checksums, above all after NAT. The receiver drops such packets without an answer.",
  proof:
    'A receiver logs a bad UDP checksum for the VXLAN port, or captures one while pods or Services fail.',
  quietOn: [
    "Bad checksums in the sender's own capture",
    'Offload that is merely on',
    'Messages from before it was turned off',
  ],
  remedy: 'Turn tx-checksum-ip-generic off on the VXLAN device of every node.',
  run(topology) {
    const tunnel = tunnelOf(topology);
    if (tunnel === null || tunnel?.protocol === 'ipip') return NOT_APPLICABLE;
    const offloads = topology.facts.all('offload').filter(({ device }) => VXLAN_DEVICE.test(device));
    const isMended = ({ sender, quote }: BadPacket) => {
      const own = offloads.filter(({ origin }) => origin.host === sender?.name);
      const relevant =
        own.length > 0 ? own : offloads.filter(({ origin }) => !sender || isLater(origin, quote.origin));
      return relevant.length > 0 && relevant.every(({ enabled }) => !enabled);
    };
    const packets = badPackets(topology).filter(
      (packet) => [...VXLAN_PORTS, tunnel?.port].includes(packet.port) && !isMended(packet),
    );
    if (packets.length > 0) return [describe(topology, packets, offloads)];
    return offloads.length > 0 ? [] : needs(GET.hostReports);
  },
};
