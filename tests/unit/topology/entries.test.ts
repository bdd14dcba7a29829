import { describe, expect, it } from 'vitest';
import { analyse } from '@/lib/report/analyse';
import { combine } from '@/lib/evidence/evidence';
import { differencesIn } from '@/lib/topology/links/differences';
import { buildTopology } from '@/lib/topology/topology';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { vtepMac } from '@/tests/support/cnis';
import { alarms } from '@/tests/support/diagnose';
import { NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';

const report = (body: string) =>
  `==== plumbline host report 1 host=cp-1 time=${NOW} ====\n${body}\n==== end of plumbline host report ====\n`;

const ROUTE = '10.244.1.0/24 via 10.244.1.0 dev flannel.1 onlink';
const NEIGHBOUR = `10.244.1.0 dev flannel.1 lladdr ${vtepMac(1)} PERMANENT`;
const FORWARDING = `${vtepMac(1)} dev flannel.1 dst 192.168.56.21 self permanent`;
const HEALTHY = `plumbline$ ip -d addr
2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue state UP
    inet 192.168.56.11/24 scope global eth0
3: flannel.1: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1450 qdisc noqueue state UNKNOWN
    link/ether ${vtepMac(0)} brd ff:ff:ff:ff:ff:ff
    vxlan id 1 local 192.168.56.11 dev eth0 srcport 0 0 dstport 8472 nolearning
    inet 10.244.0.0/32 scope global flannel.1
plumbline$ ip route
default via 192.168.56.1 dev eth0
${ROUTE}
10.244.2.0/24 via 10.244.2.0 dev flannel.1 onlink
plumbline$ ip neigh
${NEIGHBOUR}
10.244.2.0 dev flannel.1 lladdr ${vtepMac(2)} PERMANENT
plumbline$ bridge fdb show | grep dst
${FORWARDING}
${vtepMac(2)} dev flannel.1 dst 192.168.56.22 self permanent`;

const edited = (edits: Record<string, string>) =>
  Object.entries(edits).reduce((text, [from, to]) => text.replace(from, to), HEALTHY);

function judge(body: string, shape: ClusterShape = {}, change?: (cluster: TestCluster) => void) {
  const cluster = buildCluster({ masters: 1, workers: 2, ...shape });
  change?.(cluster);
  const evidence = combine([evidenceOf(cluster.dump(), 'dump.json'), evidenceOf(report(body))]);
  const { compared, differences } = differencesIn(buildTopology(evidence));
  const analysed = analyse(evidence, { now: new Date(NOW) });
  const shown = differences.map(({ kind, peer, actual }) => `${kind} ${peer}: ${actual}`);
  return { compared, shown, alarms: alarms(analysed), findings: analysed.findings };
}

describe('what a flannel host holds for its peers', () => {
  it('is compared in full on a healthy host', () => {
    const { compared, shown, alarms } = judge(HEALTHY);
    expect(Object.values(compared)).toEqual(Array(5).fill(['cp-1']));
    expect([shown, alarms]).toEqual([[], []]);
  });

  it.each([
    ['route worker-1: null', { [ROUTE]: '' }],
    ['route worker-1: blackhole 10.244.1.0/24', { [ROUTE]: 'blackhole 10.244.1.0/24' }],
    ['route worker-1: 10.244.1.0/24 via 10.244.2.0 dev flannel.1', { 'via 10.244.1.0': 'via 10.244.2.0' }],
    ['neighbour worker-1: null', { [NEIGHBOUR]: '' }],
    ['fdb worker-1: null', { [FORWARDING]: '' }],
    [`fdb worker-1: ${vtepMac(1)} dst 192.168.56.99`, { 'dst 192.168.56.21': 'dst 192.168.56.99' }],
  ])('differs as "%s", which breaks that one link', (difference, edits) => {
    const { shown, alarms, findings } = judge(edited(edits));
    expect(shown).toEqual([difference]);
    expect(alarms).toEqual(['error flannel-device-or-routes-lost cp-1']);
    expect(findings[0].links).toMatchObject([{ nodes: ['cp-1'], peers: ['worker-1'], state: 'broken' }]);
  });

  it("leaves a peer's old MAC to the check that names it", () => {
    const { shown, alarms } = judge(HEALTHY.replaceAll(vtepMac(1), '02:00:00:00:00:99'));
    expect(shown).toEqual(['neighbour worker-1: 10.244.1.0 at 02:00:00:00:00:99']);
    expect(alarms).toEqual(['error vtep-mac-stale cp-1']);
  });

  it('includes the MTU and the port', () => {
    expect(judge(edited({ 'mtu 1500': 'mtu 1400' })).shown).toEqual(['mtu null: 1450 on flannel.1']);
    const onAnotherPort = judge(edited({ 'dstport 8472': 'dstport 4789' }), {}, ({ nodes }) => {
      for (const { metadata } of nodes.slice(1))
        metadata.annotations['flannel.alpha.coreos.com/backend-data'] = '{"VNI":1,"Port":8472}';
    });
    expect(onAnotherPort.shown).toEqual(['port null: UDP 4789']);
  });

  it.each([
    [
      'DirectRouting',
      { [ROUTE]: '10.244.1.0/24 via 192.168.56.21 dev eth0', [NEIGHBOUR]: '', [FORWARDING]: '' },
    ],
    ['one route for the whole network', { [ROUTE]: '10.244.0.0/16 dev flannel.1', [NEIGHBOUR]: '' }],
    ['a filtered listing', { 'ip neigh': 'ip neigh | grep 244.2', [NEIGHBOUR]: '' }],
  ])('does not differ under %s', (_, edits) => {
    expect(judge(edited(edits))).toMatchObject({ shown: [], alarms: [] });
  });

  it('rightly lacks a peer that came up after the report', () => {
    const without = edited({ [ROUTE]: '', [NEIGHBOUR]: '', [FORWARDING]: '' });
    const { shown, alarms, compared } = judge(without, {}, ({ node }) => {
      for (const condition of node('worker-1').status.conditions) condition.lastTransitionTime = NOW;
    });
    expect([shown, alarms, compared.route]).toEqual([[], [], []]);
  });

  it('tells many missing entries as one', () => {
    expect(judge(HEALTHY, { workers: 40 }).shown).toContain('route null: 38 are missing or wrong');
  });
});

it("compares Calico's IP-in-IP routes with its blocks", () => {
  const routes = (via: string) => `plumbline$ ip route
172.20.116.128/26 via 192.168.56.21 dev tunl0 proto bird onlink
172.20.213.192/26 via ${via} dev tunl0 proto bird onlink`;
  expect(judge(routes('192.168.56.22'), { cni: 'calico' })).toMatchObject({
    shown: [],
    compared: { route: ['cp-1'] },
  });
  expect(judge(routes('192.168.56.9'), { cni: 'calico' }).shown).toEqual([
    'route worker-2: 172.20.213.192/26 via 192.168.56.9 dev tunl0',
  ]);
});
