import { choosePeers } from '@/lib/collector/peer-choice';
import type { TestCluster } from './cluster';
import { addressOf, NOW, type KubeObject } from './objects';

export interface Probing {
  /** Overlay pings between these two get no answer. */
  loses?: (from: string, to: string) => boolean;
  /** More of a host's transcript, by its name. */
  more?: Record<string, string>;
  time?: string;
}

const ping = (kind: string, address: string, rttMs: number | null, options = '') =>
  [
    `-- ${kind} ${address}${options}`,
    `PING ${address} (${address}) ${options ? '1422(1450)' : '56(84)'} bytes of data.`,
    `--- ${address} ping statistics ---`,
    rttMs === null
      ? '5 packets transmitted, 0 received, 100% packet loss, time 830ms'
      : `5 packets transmitted, 5 received, 0% packet loss, time 803ms\nrtt min/avg/max/mdev = 0.1/${rttMs}/0.9/0.1 ms`,
  ].join('\n');

export function probe(peer: KubeObject, lost: boolean, time: string) {
  const [underlay, overlay] = [addressOf(peer), peer.spec.podCIDRs[0].split('/')[0]];
  return [
    `plumbline$ ping -c 5 ${underlay}; ping -c 5 ${overlay}; ping -c 5 -M do -s 1422 ${overlay}`,
    `-- peer ${peer.metadata.name} planned ${time}`,
    ping('underlay', underlay, 0.21),
    ping('overlay', overlay, lost ? null : 0.34),
    ping('full-size', overlay, lost ? null : 0.41, ' -M do -s 1422'),
  ].join('\n');
}

/** For each node of a flannel cluster, a report as the collector prints it, with its probes. */
export function probedHosts({ nodes }: TestCluster, { loses, more, time = NOW }: Probing = {}) {
  const ring = nodes.map((node) => ({
    node,
    zone: node.metadata.labels['topology.kubernetes.io/zone'] ?? '',
  }));
  return [...choosePeers(ring)].map(([{ node }, peers]) => {
    const { name } = node.metadata;
    const text = [
      `==== plumbline host report 1 host=${name} time=${time.replace(/\.\d+/, '')} scope=network ====`,
      `plumbline$ hostname\n${name}`,
      'plumbline$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 1',
      ...(more?.[name] ? [more[name]] : []),
      ...peers.map((peer) => probe(peer.node, loses?.(name, peer.node.metadata.name) ?? false, time)),
      '==== end of plumbline host report ====\n',
    ].join('\n');
    return { name: `${name}.txt`, text };
  });
}

export const DROPS_VXLAN = `plumbline$ iptables-save -c
*filter
:INPUT ACCEPT [0:0]
:FORWARD ACCEPT [0:0]
:OUTPUT ACCEPT [0:0]
[40:5360] -A INPUT -p udp -m udp --dport 8472 -j DROP
COMMIT`;
