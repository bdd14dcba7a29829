import { choosePeers } from '@/lib/collector/peer-choice';
import { MOST_UNFOLDED } from '@/lib/evidence/facts/host-network';
import { Sketch, type Row } from '@/lib/evidence/sketch';
import { podRangeFor } from './cnis';
import { addressOf, FLANNEL, NOW, type KubeObject } from './objects';
import { probe } from './probed-hosts';

/** By the peer's name: the entry's next hop, MAC or destination, or null to leave the entry out. */
type Changes = Record<string, string | null>;

export interface HostFaults {
  route?: Changes;
  neighbour?: Changes;
  fdb?: Changes;
  /** Of its tunnel device, in place of the one that it published. */
  mac?: string;
  /** Of the host's own network device. Its tunnel stays at 1450. */
  mtu?: number;
  /** More of its transcript. */
  more?: string;
}

export interface Reporting {
  time?: string;
  /** The hosts that report, if not all. */
  of?: string[];
  /** Prints every entry of every table, as an older collector does. This takes quadratic time. */
  whole?: boolean;
  /** flannel's Network. */
  podRange?: string;
  /** By the host's name. */
  faults?: Record<string, HostFaults>;
  /** Overlay pings between these two get no answer. */
  loses?: (from: string, to: string) => boolean;
}

function endOf(node: KubeObject) {
  const { name, annotations, labels } = node.metadata;
  const subnet: string = node.spec.podCIDRs[0];
  const mac: string = JSON.parse(annotations[`${FLANNEL}backend-data`]).VtepMAC;
  const zone: string = labels?.['topology.kubernetes.io/zone'] ?? '';
  return { node, name, zone, subnet, mac, vtep: subnet.replace(/\/.*/, ''), ip: addressOf(node) };
}

type End = ReturnType<typeof endOf>;

const sibling = (ip: string, last: number) => ip.replace(/\d+$/, String(last));
const FOREVER = '       valid_lft forever preferred_lft forever';
const QUEUES = 'numtxqueues 1 numrxqueues 1 gso_max_size 65536 gso_max_segs 65535';
const UP = '<BROADCAST,MULTICAST,UP,LOWER_UP>';

function devices({ ip, vtep, mac: published }: End, { mtu = 1500, mac = published }: HostFaults) {
  const ether = (prefix: string) =>
    `    link/ether ${prefix}${mac.slice(2)} brd ff:ff:ff:ff:ff:ff promiscuity 0 minmtu 68 maxmtu 65535`;
  return `plumbline$ ip -d addr
1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default qlen 1000
    link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00 promiscuity 0 minmtu 0 maxmtu 0 ${QUEUES}
    inet 127.0.0.1/8 scope host lo
${FOREVER}
2: eth0: ${UP} mtu ${mtu} qdisc fq_codel state UP group default qlen 1000
${ether('52')} ${QUEUES}
    inet ${ip}/24 brd ${sibling(ip, 255)} scope global eth0
${FOREVER}
3: flannel.1: ${UP} mtu 1450 qdisc noqueue state UNKNOWN group default
${ether(mac.slice(0, 2))}
    vxlan id 1 local ${ip} dev eth0 srcport 0 0 dstport 8472 nolearning ttl auto ageing 300 udpcsum ${QUEUES}
    inet ${vtep}/32 scope global flannel.1
${FOREVER}
4: cni0: ${UP} mtu 1450 qdisc noqueue state UP group default qlen 1000
${ether('f6')}
    bridge forward_delay 1500 hello_time 200 max_age 2000 ageing_time 30000 stp_state 0 priority 32768 ${QUEUES}
    inet ${sibling(vtep, 1)}/24 brd ${sibling(vtep, 255)} scope global cni0
${FOREVER}
5: vethc2702d37@if2: ${UP} mtu 1450 qdisc noqueue master cni0 state UP group default
${ether('0a')}
    veth
    bridge_slave state forwarding priority 32 cost 2 hairpin on guard off ${QUEUES}`;
}

const TABLES = {
  route: {
    rowFor: ({ vtep }: End): Row => [vtep, vtep],
    line: ([to, via]: Row) => `${to}/24 via ${via} dev flannel.1 onlink`,
    start: ({ ip, vtep }: End) => `plumbline$ ip route
default via ${sibling(ip, 1)} dev eth0
${sibling(ip, 0)}/24 dev eth0 proto kernel scope link src ${ip}
${vtep}/24 dev cni0 proto kernel scope link src ${sibling(vtep, 1)}`,
  },
  neighbour: {
    rowFor: ({ vtep, mac }: End): Row => [vtep, mac],
    line: ([ip, mac]: Row) => `${ip} dev flannel.1 lladdr ${mac} PERMANENT`,
    start: ({ ip }: End) =>
      `plumbline$ ip neigh\n${sibling(ip, 1)} dev eth0 lladdr 52:54:00:12:35:02 REACHABLE`,
  },
  fdb: {
    rowFor: ({ mac, ip }: End): Row => [mac, ip],
    line: ([mac, ip]: Row) => `${mac} dev flannel.1 dst ${ip} self permanent`,
    start: () => 'plumbline$ bridge fdb show | grep dst',
  },
};

/** Prints one table of any host. The cluster's sketch is made once, and each host's from that. */
function tablePrinter(table: keyof typeof TABLES, ends: End[], whole: boolean) {
  const { rowFor, line, start } = TABLES[table];
  const usual = new Map(ends.map((end) => [end.name, rowFor(end)]));
  const ofAll = new Sketch(table, usual.values()).toString();
  return (host: End, faults: Changes = {}) => {
    const changes: Changes = { ...faults, [host.name]: null };
    const heldFor = (peer: string): Row[] => {
      const [row, value] = [usual.get(peer), changes[peer]];
      return row && value !== null ? [[row[0], value ?? row[1]]] : [];
    };
    const gone = Object.keys(changes).flatMap((peer): Row[] =>
      usual.has(peer) ? [usual.get(peer) as Row] : [],
    );
    const added = Object.keys(changes).flatMap(heldFor);
    const count = usual.size - gone.length + added.length;
    if (whole || count <= MOST_UNFOLDED)
      return [start(host), ...ends.flatMap(({ name }) => heldFor(name)).map(line)].join('\n');
    const example = heldFor(ends.find(({ name }) => changes[name] !== null)?.name ?? '');
    const sketch = new Sketch(table, added).add(gone, -1).addSketch(ofAll);
    const sort = `${table} dev flannel.1 family 4${table === 'route' ? ' bits 24' : ''}`;
    return [start(host), ...example.map(line), `folded ${sort} count ${count} digest ${sketch}`].join('\n');
  };
}

const SYSCTLS = `plumbline$ sysctl net.ipv4.ip_forward net.ipv4.conf.all.rp_filter net.bridge.bridge-nf-call-iptables
net.ipv4.ip_forward = 1
net.ipv4.conf.all.rp_filter = 0
net.bridge.bridge-nf-call-iptables = 1`;

const RULES = `plumbline$ ip rule
0:\tfrom all lookup local
32766:\tfrom all lookup main
32767:\tfrom all lookup default`;

const firewall = (podRange: string) => `plumbline$ iptables-save -c
*filter
:INPUT ACCEPT [0:0]
:FORWARD ACCEPT [0:0]
:OUTPUT ACCEPT [0:0]
:FLANNEL-FWD - [0:0]
:KUBE-FIREWALL - [0:0]
:KUBE-FORWARD - [0:0]
[9120:840310] -A INPUT -j KUBE-FIREWALL
[312:40211] -A FORWARD -m comment --comment "kubernetes forwarding rules" -j KUBE-FORWARD
[48:4032] -A FORWARD -m comment --comment "flanneld forward" -j FLANNEL-FWD
[9004:790112] -A OUTPUT -j KUBE-FIREWALL
[24:2016] -A FLANNEL-FWD -s ${podRange} -m comment --comment "flanneld forward" -j ACCEPT
[24:2016] -A FLANNEL-FWD -d ${podRange} -m comment --comment "flanneld forward" -j ACCEPT
[0:0] -A KUBE-FIREWALL ! -s 127.0.0.0/8 -d 127.0.0.0/8 -m conntrack ! --ctstate RELATED,ESTABLISHED,DNAT -j DROP
[0:0] -A KUBE-FORWARD -m conntrack --ctstate INVALID -j DROP
[264:36179] -A KUBE-FORWARD -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
COMMIT`;

const cniFiles = ({ vtep }: End, podRange: string) => `plumbline$ cat /run/flannel/subnet.env
FLANNEL_NETWORK=${podRange}
FLANNEL_SUBNET=${sibling(vtep, 1)}/24
FLANNEL_MTU=1450
FLANNEL_IPMASQ=true
plumbline$ cat /etc/cni/net.d/10-flannel.conflist
{
  "name": "cbr0",
  "cniVersion": "0.3.1",
  "plugins": [
    { "type": "flannel", "delegate": { "hairpinMode": true, "isDefaultGateway": true } },
    { "type": "portmap", "capabilities": { "portMappings": true } }
  ]
}`;

/** A report for each node of a flannel VXLAN cluster, as the agent sends it, with the CNI's files besides. */
export function hostReports({ nodes }: { nodes: KubeObject[] }, options: Reporting = {}) {
  const { time = NOW, podRange = podRangeFor(nodes.length), faults = {}, loses, whole = false } = options;
  const ends = nodes.map(endOf);
  const routes = tablePrinter('route', ends, whole);
  const neighbours = tablePrinter('neighbour', ends, whole);
  const forwarding = tablePrinter('fdb', ends, whole);
  const reporting = [...choosePeers(ends)].filter(([{ name }]) => options.of?.includes(name) ?? true);
  return reporting.map(([host, peers]) => {
    const { name } = host;
    const fault = faults[name] ?? {};
    const text = [
      `==== plumbline host report 1 host=${name} time=${time.replace(/\.\d+/, '')} scope=network ====`,
      `plumbline$ hostname\n${name}`,
      SYSCTLS,
      devices(host, fault),
      routes(host, fault.route),
      RULES,
      neighbours(host, fault.neighbour),
      forwarding(host, fault.fdb),
      firewall(podRange),
      cniFiles(host, podRange),
      ...(fault.more ? [fault.more] : []),
      ...peers.map((peer) => probe(peer.node, loses?.(name, peer.name) ?? false, time)),
      '==== end of plumbline host report ====\n',
    ].join('\n');
    return { name: `${name}.txt`, text };
  });
}
