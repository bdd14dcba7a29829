import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { combine } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import { entriesOf, sandbox } from '@/tests/lab/sandbox';
import { buildCluster } from '@/tests/support/cluster';
import { vtepMac } from '@/tests/support/cnis';
import { addressOf } from '@/tests/support/objects';
import { evidenceOf, factsIn } from '@/tests/support/paste';

const OLD_MAC = '6e:00:00:00:00:01';
const LISTINGS = ['ip route', 'ip -6 route', 'ip neigh', 'bridge fdb show | grep dst'];

/** The first Node is the sandbox, whose kernel gets what flanneld would give it. Nothing is sent. */
function flannelHost(workers: number) {
  const cluster = buildCluster({ masters: 1, workers, pods: 0, nameOf: (at) => (at ? `w${at}` : 'box') });
  const [own, ...peers] = cluster.nodes.map((node, at) => ({
    ip: addressOf(node),
    vtep: node.spec.podCIDR.replace('/24', ''),
    mac: vtepMac(at),
    ipv6: `fd00:10:244:${at.toString(16)}::`,
  }));
  const links = `link add eth0 type veth peer name wire
link set eth0 up
link set wire up
addr add ${own.ip}/16 dev eth0
route add default via 192.168.56.1
link add flannel.1 address ${own.mac} type vxlan id 1 local ${own.ip} dev eth0 dstport 8472 nolearning
link set flannel.1 up
addr add ${own.vtep}/32 dev flannel.1
link add kube-ipvs0 type veth peer name ipvs-end`;
  const entries = peers.flatMap(({ ip, vtep, mac, ipv6 }, at) => [
    `route add ${vtep}/24 via ${vtep} dev flannel.1 onlink`,
    `route add ${ipv6}/64 via ${ipv6} dev flannel.1 onlink`,
    `neigh add ${vtep} lladdr ${mac} dev flannel.1 nud permanent`,
    `neigh add ${ip} lladdr 52${mac.slice(2)} dev eth0 nud permanent`,
    `addr add 10.96.${at >> 8}.${at & 255}/32 dev kube-ipvs0`,
  ]);
  const forwarding = peers.map(({ ip, mac }) => `fdb add ${mac} dev flannel.1 dst ${ip} self permanent`);
  const box = sandbox({
    '/run/flannel/subnet.env': `FLANNEL_NETWORK=10.128.0.0/11\nFLANNEL_SUBNET=10.128.0.1/24\nFLANNEL_MTU=1450\n`,
    '/etc/ip.batch': [links, ...entries, ''].join('\n'),
    '/etc/bridge.batch': [...forwarding, ''].join('\n'),
    '/boot': `ip -batch /etc/ip.batch
      bridge -batch /etc/bridge.batch
      ip route del ${peers[9].vtep}/24
      ip neigh replace ${peers[19].vtep} lladdr ${OLD_MAC} dev flannel.1 nud permanent
      bridge fdb replace ${peers[29].mac} dev flannel.1 dst 192.168.200.1 self permanent
      { ${LISTINGS.map((command) => `echo 'root@box:~# ${command}'; ${command}`).join('; ')}; } >/tmp/whole.txt`,
  });
  return { cluster, box };
}

describe("the collector on a kernel with a large cluster's tables", () => {
  it('sends a small report, from which each wrong entry is named', async () => {
    const { cluster, box } = flannelHost(2000);
    const text = await box.collect();
    const entries = entriesOf(text);
    expect([...LISTINGS, 'ip -d addr'].map((command) => entries[command]).join('').length).toBeLessThan(
      15_000,
    );

    const evidence = combine([evidenceOf(cluster.dump(), 'api.json'), evidenceOf(text, 'box.txt')]);
    const { links, findings } = analyse(evidence, { now: new Date() });
    expect(links.compared).toMatchObject({ route: ['box'], neighbour: ['box'], fdb: ['box'] });
    expect(links.differences.map(({ kind, peer, actual }) => [kind, peer, actual])).toEqual([
      ['route', 'w10', null],
      ['neighbour', 'w20', `10.128.20.0 at ${OLD_MAC}`],
      ['fdb', 'w20', null],
      ['fdb', 'w30', `${vtepMac(30)} dst 192.168.200.1`],
    ]);
    expect(findings.map(({ title }) => title)).toEqual(
      expect.arrayContaining([
        'The VTEP MAC of w20 is out of date on box',
        'flannel on box has lost its route to w10',
      ]),
    );
  });

  it.each([[['dash']], [['busybox', 'sh']]])('folds as the parser does, under %j', async (shell) => {
    const { box } = flannelHost(300);
    const folded = await box.collect(shell);
    const whole = readFileSync(path.join(box.folder, 'tmp/whole.txt'), 'utf8');
    expect(factsIn(folded, 'tableDigest')).toHaveLength(5);
    expect(new Set(factsIn(folded, 'tableDigest'))).toEqual(new Set(factsIn(whole, 'tableDigest')));
  });
});
