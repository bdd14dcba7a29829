import { combine } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import { buildTopology } from '@/lib/topology/topology';
import { tracePath } from '@/lib/trace/trace-path';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { vtepMac } from '@/tests/support/cnis';
import { addressOf, NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';
import { probedHosts, type Probing } from '@/tests/support/probed-hosts';

export interface Setup extends Pick<Probing, 'loses'> {
  shape?: ClusterShape;
  change?: (cluster: TestCluster) => unknown;
  /** Replacements in each host's report, by its name. Null leaves all reports out. */
  edits?: Record<string, Record<string, string>> | null;
}

function flannelHost({ nodes }: TestCluster, index: number) {
  const forPeers = (line: (peer: number) => string) =>
    nodes.flatMap((_, peer) => (peer === index ? [] : line(peer))).join('\n');
  return `plumbline$ ip -d addr
2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue state UP
    inet ${addressOf(nodes[index])}/24 scope global eth0
3: flannel.1: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1450 qdisc noqueue state UNKNOWN
    link/ether ${vtepMac(index)} brd ff:ff:ff:ff:ff:ff
    vxlan id 1 local ${addressOf(nodes[index])} dev eth0 srcport 0 0 dstport 8472 nolearning
    inet 10.244.${index}.0/32 scope global flannel.1
4: cni0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1450 qdisc noqueue state UP
    inet 10.244.${index}.1/24 scope global cni0
plumbline$ ip route
default via 192.168.56.1 dev eth0
192.168.56.0/24 dev eth0 proto kernel scope link
10.244.${index}.0/24 dev cni0 proto kernel scope link
${forPeers((peer) => `10.244.${peer}.0/24 via 10.244.${peer}.0 dev flannel.1 onlink`)}
plumbline$ ip neigh
${forPeers((peer) => `10.244.${peer}.0 dev flannel.1 lladdr ${vtepMac(peer)} PERMANENT`)}
plumbline$ bridge fdb show | grep dst
${forPeers((peer) => `${vtepMac(peer)} dev flannel.1 dst ${addressOf(nodes[peer])} self permanent`)}
plumbline$ iptables-save -c
*filter
:INPUT ACCEPT [0:0]
:FORWARD ACCEPT [0:0]
:OUTPUT ACCEPT [0:0]
COMMIT`;
}

/** cp-1, worker-1 and worker-2, each with a whole report and its probes. */
export function traced({ shape, change, edits = {}, loses }: Setup = {}) {
  const cluster = buildCluster({ masters: 1, workers: 2, ...shape });
  change?.(cluster);
  const more = Object.fromEntries(
    cluster.nodes.map((node, at) => [node.metadata.name, flannelHost(cluster, at)]),
  );
  const reports = (edits ? probedHosts(cluster, { loses, more }) : []).map(({ name, text }) => {
    const own = Object.entries(edits?.[name.replace('.txt', '')] ?? {});
    return evidenceOf(
      own.reduce((edited, [from, to]) => edited.replaceAll(from, to), text),
      name,
    );
  });
  const evidence = combine([evidenceOf(cluster.dump(), 'dump.json'), ...reports]);
  const topology = buildTopology(evidence);
  const { findings } = analyse(evidence, { now: new Date(NOW) });
  const attempt = (from: string, to: string) => tracePath(topology, findings, from, to);
  const trace = (from: string, to: string) => {
    const result = attempt(from, to);
    if ('problem' in result) throw new Error(result.problem);
    return result;
  };
  /** "fails back route worker-1 CHECK", or "passes". */
  const stop = (from: string, to: string) => {
    const { hops, stopsAt } = trace(from, to);
    if (stopsAt === null) return 'passes';
    const { state, leg, step, node, finding } = hops[stopsAt];
    return [state, leg, step, node, finding?.split(':')[0]].filter(Boolean).join(' ');
  };
  return { topology, attempt, trace, stop };
}
