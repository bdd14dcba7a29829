import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildCluster } from '@/tests/support/cluster';
import { annotateFlannel } from '@/tests/support/cnis';
import { alarms, diagnose, observed, reportOn } from '@/tests/support/diagnose';
import { advertise, duplicatePodCidr } from '@/tests/support/faults';
import { daemonSet, FLANNEL } from '@/tests/support/objects';
import { asK3s, editFlannelConfig } from '@/tests/support/variants';

const nodeIn = (report, name) => report.nodes.find((node) => node.name === name);
const member = (name, ip) => ({
  id: name,
  name,
  peerUrls: [`https://${ip}:2380`],
  clientUrls: [`https://${ip}:2379`],
});

describe('machines', () => {
  const workersOnly = () => buildCluster({ masters: 0, workers: 2 }).nodes;

  it('joins an etcd member and an API server at one address into a master without a kubelet', () => {
    const report = reportOn(
      workersOnly(),
      observed('etcdMember', member('m1', '192.168.56.5')),
      observed('apiServer', { ip: '192.168.56.5' }),
    );
    expect(report.nodes[0]).toMatchObject({
      name: 'm1',
      roles: ['control-plane', 'etcd'],
      registered: false,
      status: 'no-kubelet',
    });
    expect(report.nodes).toHaveLength(3);
  });

  it("does not invent a master for another master's second address", () => {
    const report = diagnose(() => {}, { masters: 1 }, observed('apiServer', { ip: '10.9.9.9' }));
    expect(report.nodes).toHaveLength(6);
  });

  it('never merges on an address that several Nodes claim', () => {
    const nodes = workersOnly();
    for (const node of nodes) node.status.addresses[0].address = '10.0.2.15';
    const report = reportOn(nodes, observed('etcdMember', member('m1', '10.0.2.15')));
    expect(report.nodes.map(({ name, roles }) => `${name} ${roles}`)).toEqual([
      'm1 etcd',
      'worker-1 worker',
      'worker-2 worker',
    ]);
  });

  it('tells two full names with one short name apart', () => {
    const { nodes } = buildCluster({ masters: 0, workers: 1, nameOf: () => 'w1.east.example.org' });
    const report = reportOn(
      nodes,
      observed('expectedHost', { name: 'w1.west.example.org', roles: ['worker'] }),
    );
    expect(alarms(report)).toEqual(['error node-not-registered w1.west.example.org']);
  });
});

describe('the pod network', () => {
  it.each([
    ['flannel', 'flannel VXLAN, UDP 8472', '10.244.0.0/16', '10.244.3.0/24'],
    ['calico', 'Calico IPIP, IP protocol 4', '172.20.0.0/16', '172.20.55.0/26'],
    ['cilium', 'Cilium VXLAN, UDP 8472', '10.32.0.0/11', '10.32.3.0/24'],
  ] as const)('takes the ranges that %s itself uses', (cni, summary, range, block) => {
    const report = diagnose(() => {}, { cni });
    expect(report.network).toMatchObject({
      cni,
      summary,
      podRanges: [range],
      serviceRanges: ['10.96.0.0/12'],
    });
    expect(nodeIn(report, 'worker-1')).toMatchObject({
      podCidrs: [block],
      overlay: { endpoint: '192.168.56.21' },
    });
  });

  it.each([
    [{ Type: 'host-gw' }, 'flannel host-gw'],
    [{ Type: 'wireguard' }, 'flannel WireGuard, UDP 51820'],
    [{ Type: 'ipip' }, 'flannel IPIP, IP protocol 4'],
    [{ Type: 'vxlan', Port: 4789, MTU: 9000 }, 'flannel VXLAN, UDP 4789, MTU 8950'],
    [undefined, 'flannel udp, UDP 8285'],
  ])("describes flannel's backend %j", (Backend, summary) => {
    const report = diagnose((cluster) => {
      editFlannelConfig(cluster, { Backend });
      for (const { metadata } of cluster.nodes)
        metadata.annotations[`${FLANNEL}backend-type`] = Backend?.Type ?? 'udp';
    });
    expect([report.network.summary, alarms(report)]).toEqual([summary, []]);
  });

  it('accounts for both families of a dual-stack cluster', () => {
    const { pools } = diagnose(() => {}, { dualStack: true }).network;
    expect(
      pools.map(({ cidr, capacity, blocks, free }) => [cidr, capacity, blocks.length, free?.[0].blocks]),
    ).toEqual([
      ['10.244.0.0/16', 256, 8, 248],
      ['fd00:10:244::/48', 65536, 8, 65528],
    ]);
  });

  it.each(['calico', 'cilium'] as const)(
    'is not misled by the annotations that flannel left before %s',
    (cni) => {
      const cluster = buildCluster({ cni });
      cluster.nodes.forEach(annotateFlannel);
      advertise(cluster, '10.0.2.15', 'worker-1', 'worker-2');
      for (const objects of [cluster.objects, cluster.objects.filter(({ kind }) => kind !== 'DaemonSet')]) {
        expect(reportOn(objects)).toMatchObject({ network: { cni }, findings: [] });
      }
    },
  );

  it("gives Canal's nodes their podCIDR, though Calico's resources exist", () => {
    const report = diagnose((cluster) => {
      const agent = cluster.get('DaemonSet', 'kube-flannel-ds');
      agent.spec.template.spec.containers.push({
        name: 'calico-node',
        image: 'lab.invalid/calico/node:v3.30.3',
      });
      cluster.objects.push(buildCluster({ cni: 'calico' }).get('IPPool', 'default-ipv4-ippool'));
    });
    expect([report.network.cni, nodeIn(report, 'worker-1').podCidrs, alarms(report)]).toEqual([
      'canal',
      ['10.244.3.0/24'],
      [],
    ]);
  });

  it.each([
    ['weave-net', 'weave', []],
    ['aws-node', 'aws-vpc', []],
    ['kindnet', 'kindnet', ['10.244.3.0/24']],
    ['somebodys-cni', 'unknown', ['10.244.3.0/24']],
  ])('names the CNI behind the DaemonSet %s', (name, cni, podCidrs) => {
    const install = (cluster) =>
      cluster.objects.push(
        ...daemonSet(`kube-system/${name}`, { name, image: 'lab.invalid/cni:1' }, cluster.nodes),
      );
    const report = diagnose(install, { cni: 'none', pods: 0 });
    expect([report.network.cni, nodeIn(report, 'worker-1').podCidrs, alarms(report)]).toEqual([
      cni,
      podCidrs,
      [],
    ]);
  });
});

describe('the installation', () => {
  it('asks a k3s on SQLite for no etcd', () => {
    const report = diagnose(asK3s, { masters: 1 });
    expect(report).toMatchObject({
      cluster: { installer: 'k3s' },
      etcd: { layout: 'none' },
      network: { cni: 'flannel' },
    });
    expect(report.sources.map(({ id }) => id)).toEqual(['kubernetes']);
  });

  it('labels a managed control plane, and draws no masters for its addresses', () => {
    const { nodes } = buildCluster({ masters: 0, workers: 2, cni: 'none' });
    const report = reportOn(
      nodes,
      observed('cluster', { version: 'v1.33.5-eks-3025e55' }),
      observed('apiServer', { ip: '10.0.8.1' }),
    );
    expect(report).toMatchObject({ cluster: { managedBy: 'Amazon EKS' }, etcd: { layout: 'managed' } });
    expect([report.nodes.length, report.sources.length]).toEqual([2, 1]);
  });
});

it('gives the same report whatever the order of the objects', () => {
  const cluster = buildCluster();
  duplicatePodCidr(cluster, 'worker-1', 'worker-2');
  advertise(cluster, '10.0.2.15', 'worker-5');
  const essence = (report) => [
    report.findings.map(({ id, title, fix }) => [id, title, fix.steps[0].text]),
    report.nodes,
    report.network,
  ];
  const expected = essence(reportOn(cluster.objects));
  const shuffled = fc.shuffledSubarray(cluster.objects, { minLength: cluster.objects.length });
  fc.assert(
    fc.property(shuffled, (objects) => void expect(essence(reportOn(objects))).toEqual(expected)),
    { seed: 7, numRuns: 10 },
  );
});
