import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import { Sketch } from '@/lib/evidence/sketch';
import { foldLargeTables } from '@/lib/parse/host/folded-tables';
import { analyse } from '@/lib/report/analyse';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { hostComparisons } from '@/lib/topology/links/differences';
import { entriesFor } from '@/lib/topology/links/entries';
import { foldedTablesIn } from '@/lib/topology/links/unfold';
import { buildTopology } from '@/lib/topology/topology';
import { tracePath } from '@/lib/trace/trace-path';
import { buildCluster, type TestCluster } from '@/tests/support/cluster';
import { annotateFlannel, vtepMac } from '@/tests/support/cnis';
import { alarms } from '@/tests/support/diagnose';
import { setPodCidrs } from '@/tests/support/faults';
import { hostReports, type HostFaults } from '@/tests/support/host-reports';
import { addressOf, FLANNEL, NOW } from '@/tests/support/objects';
import { evidenceOf, factsIn } from '@/tests/support/paste';

vi.mock('@/lib/parse/host/folded-tables', { spy: true });

const HOSTS = ['worker-1', 'worker-2', 'worker-3'];
const EARLIER = '2026-03-10T11:58:00Z';
const OLD_MAC = '6e:00:00:00:00:01';

const large = (workers = 110, shape = {}) => buildCluster({ masters: 1, workers, pods: 0, ...shape });
const workers = (from: number, count: number) =>
  Array.from({ length: count }, (_, n) => `worker-${from + n}`);
const lacking = (names: string[]) => Object.fromEntries(names.map((name) => [name, null]));
const reportOf = (evidence: Evidence) => analyse(evidence, { now: new Date(NOW) });
const parsed = (reports) => reports.map(({ name, text }) => evidenceOf(text, name));
const ofHosts = (cluster, options = {}) => hostReports(cluster, { ...options, of: HOSTS });
const withApi = (cluster: TestCluster, reports) =>
  combine([evidenceOf(cluster.dump(), 'api.json'), ...reports]);

function unfolded(reports) {
  const fold = vi.mocked(foldLargeTables).mockImplementation((observations) => observations);
  const evidence = parsed(reports);
  fold.mockReset();
  return evidence;
}

function diagnosed(faults: Record<string, HostFaults>, cluster = large()) {
  return reportOf(withApi(cluster, parsed(ofHosts(cluster, { faults }))));
}

/** All that an operator is told, but for line numbers. */
function answersTo(evidence: Evidence, paths: string[][]) {
  const { findings, links, checks } = reportOf(evidence);
  const topology = buildTopology(evidence);
  const traces = paths.map(([from, to]) => tracePath(topology, findings, from, to));
  const text = JSON.stringify({ findings, links, checks, traces }, (key, value) =>
    key === 'line' ? 0 : value,
  );
  return JSON.parse(text);
}

function joinsLate(cluster: TestCluster, names: string[]) {
  for (const name of names) cluster.node(name).metadata.creationTimestamp = '2026-03-10T11:59:00Z';
  return cluster.nodes.filter(({ metadata }) => !names.includes(metadata.name));
}

describe('a sketch', () => {
  const row = fc.tuple(fc.ipV4(), fc.nat(0xffff).map(vtepMac));

  it('gives back the rows in which two tables differ', () => {
    const rows = fc.uniqueArray(row, { minLength: 60, maxLength: 200, selector: ([ip]) => ip });
    const property = fc.property(rows, fc.nat(20), fc.nat(20), (all, more, fewer) => {
      const [first, second] = [all.slice(fewer), all.slice(0, all.length - more)];
      const other = new Sketch('neighbour', second).toString();
      const found = new Sketch('neighbour', first).addSketch(other, -1).peel();
      expect(new Set(found)).toEqual(
        new Set([
          ...all.slice(all.length - more).map((row) => ({ row, times: 1 })),
          ...all.slice(0, fewer).map((row) => ({ row, times: -1 })),
        ]),
      );
    });
    fc.assert(property, { seed: 8, numRuns: 50 });
  });

  it('gives nothing when too many differ', () => {
    expect(new Sketch('neighbour', fc.sample(row, { seed: 8, numRuns: 90 })).peel()).toBeUndefined();
  });
});

describe('a folded report', () => {
  it.each([5, 110])('blames no peer for its entry for a range that two of %i nodes claim', (size) => {
    const cluster = large(size);
    setPodCidrs(cluster.node('worker-5'), ...cluster.node('worker-4').spec.podCIDRs);
    expect(alarms(diagnosed({}, cluster))).toEqual(['error duplicate-node-pod-cidr worker-4 worker-5']);
  });

  const peer = fc.constantFrom(...HOSTS, 'worker-7', 'worker-8', 'worker-60');
  const changes = (value: string) => fc.dictionary(peer, fc.constantFrom(null, value), { maxKeys: 2 });
  const faults = fc.record(
    {
      route: changes('10.244.250.0'),
      neighbour: changes(OLD_MAC),
      fdb: changes('192.168.56.250'),
      mac: fc.constant('6e:00:00:00:00:02'),
      more: fc.constant(
        'plumbline$ bridge fdb show dev flannel.1 | grep 6e:00\n6e:00:00:00:00:03 dst 10.9.9.9 self',
      ),
    },
    { requiredKeys: [] },
  );
  const since = fc.subarray(['joined', 'deleted', 'down', 'rebooted']);

  it('gives the answers of a whole one', () => {
    const property = fc.property(faults, faults, since, (first, second, events) => {
      const cluster = large();
      const nodes = joinsLate(cluster, events.includes('joined') ? workers(100, 3) : []);
      const options = { time: EARLIER, faults: { 'worker-1': first, 'worker-2': second } };
      const folded = ofHosts({ nodes }, options);
      const whole = ofHosts({ nodes }, { ...options, whole: true });
      if (events.includes('deleted'))
        cluster.remove(cluster.node('worker-60'), ...cluster.podsOn('worker-60'));
      if (events.includes('down')) cluster.node('worker-8').status.conditions[1].status = 'Unknown';
      if (events.includes('rebooted')) annotateFlannel(cluster.node('worker-7'), 999);
      const paths = [HOSTS.slice(0, 2), ['worker-2', 'worker-7'], ['worker-1', 'worker-100']];
      const evidence = withApi(cluster, parsed(folded));
      expect(answersTo(evidence, paths)).toEqual(answersTo(withApi(cluster, unfolded(whole)), paths));

      const topology = buildTopology(evidence);
      const host = topology.machines.named('worker-1');
      const wrong = topology.machines.all
        .flatMap((other) => (other === host ? [] : entriesFor(topology, host, other)))
        .filter(({ matches }) => matches === false);
      expect(hostComparisons(topology).get('worker-1').wrong).toMatchObject(wrong);
    });
    fc.assert(property, { seed: 8, numRuns: Number(process.env.RUNS ?? 8) });
  });

  it('is what the parser makes of a whole one', () => {
    const faults = { 'worker-1': { route: { 'worker-5': null }, neighbour: { 'worker-6': OLD_MAC } } };
    const [folded, whole] = [false, true].map((whole) => ofHosts(large(), { faults, whole })[0].text);
    for (const kind of ['tableDigest', 'route', 'neighbour', 'fdb'] as const)
      expect(factsIn(whole, kind)).toEqual(factsIn(folded, kind));
    expect(factsIn(whole, 'tableDigest').map(({ count }) => count)).toEqual([109, 110, 110]);
    expect(factsIn(whole, 'fdb')).toHaveLength(1);
  });

  it.each([
    [{}, []],
    [{ route: { 'worker-9': null } }, ['error flannel-device-or-routes-lost worker-2']],
    [{ fdb: { 'worker-9': '192.168.56.250' } }, ['error flannel-device-or-routes-lost worker-2']],
    [{ neighbour: { 'worker-9': OLD_MAC } }, ['error vtep-mac-stale worker-2']],
    [{ neighbour: { 'worker-8': vtepMac(9), 'worker-9': vtepMac(8) } }, ['error vtep-mac-stale worker-2']],
  ])('shows the fault %j', (fault, expected) => {
    expect(alarms(diagnosed({ 'worker-2': fault }))).toEqual(expected);
  });

  it('shows a stale MAC between two hosts when nothing else is known of the cluster', () => {
    const faults = { 'worker-2': { neighbour: { 'worker-1': OLD_MAC } } };
    const found = (faults) => alarms(reportOf(combine(parsed(ofHosts(large(), { faults })))));
    expect(found({})).toEqual([]);
    expect(found(faults)).toEqual(['error vtep-mac-stale worker-2']);
  });

  it('shows a fault after many Nodes were deleted, by the tables of other hosts', () => {
    const cluster = large(190);
    const reports = ofHosts(cluster, { faults: { 'worker-2': { route: { 'worker-9': null } } } });
    for (const name of workers(100, 90)) cluster.remove(cluster.node(name), ...cluster.podsOn(name));
    const report = reportOf(withApi(cluster, parsed(reports)));
    expect(alarms(report)).toEqual(['error flannel-device-or-routes-lost worker-2']);
    expect(report.links.differences).toMatchObject([{ host: 'worker-2', peer: 'worker-9', actual: null }]);
  });

  it('gives only counts when too many entries differ', () => {
    const cluster = large(195);
    const stale = Object.fromEntries(workers(10, 80).map((name) => [name, OLD_MAC]));
    const faults = { 'worker-1': { route: lacking(workers(10, 90)) }, 'worker-2': { neighbour: stale } };
    const evidence = withApi(cluster, parsed(ofHosts(cluster, { faults })));
    const { findings, links } = reportOf(evidence);
    expect(findings.map(({ title }) => title)).toEqual([
      'flannel on worker-1 has lost at least 90 of its routes to other nodes',
    ]);
    expect(findings[0].links).toMatchObject([{ peers: 'all', state: 'unknown' }]);
    expect(links.counted).toEqual([
      { host: 'worker-1', kind: 'route', entries: 105, expected: 195 },
      { host: 'worker-2', kind: 'neighbour', entries: 195, expected: 195 },
    ]);
    expect(links.compared.route).toEqual(['worker-2', 'worker-3']);
    const { hops } = tracePath(buildTopology(evidence), findings, 'worker-1', 'worker-150');
    expect(hops.find(({ step }) => step === 'route').state).toBe('unknown');
  });

  it('does not count Nodes that joined after it', () => {
    const cluster = large(195);
    const reports = ofHosts({ nodes: joinsLate(cluster, workers(105, 90)) }, { time: EARLIER });
    const report = reportOf(withApi(cluster, parsed(reports)));
    expect(alarms(report)).toEqual([]);
    expect(report.links.differences).toEqual([]);
  });

  it('says that a digest is damaged, and draws nothing from it', () => {
    const cluster = large();
    const [{ name, text }] = ofHosts(cluster);
    const report = reportOf(withApi(cluster, [evidenceOf(text.replace(/(digest .{500}).*/, '$1'), name)]));
    expect(report.sources[1].problems[0].message).toMatch(/digest of flannel.1's entries is damaged/);
    expect(alarms(report)).toEqual([]);
    expect(report.links.compared).toMatchObject({ route: [], neighbour: ['worker-1'] });
  });
});

describe('the routes of other data paths', () => {
  const blockOf = (cluster: TestCluster, node) =>
    cluster.all('BlockAffinity', `${node.metadata.name}-172`)[0]?.spec.cidr ??
    cluster.all('CiliumNode').find(({ metadata }) => metadata.name === node.metadata.name)?.spec.ipam
      .podCIDRs[0] ??
    node.spec.podCIDRs[0];

  function hostGateway() {
    const cluster = large();
    for (const { metadata } of cluster.nodes)
      Object.assign(metadata.annotations, {
        [`${FLANNEL}backend-type`]: 'host-gw',
        [`${FLANNEL}backend-data`]: 'null',
      });
    const { data } = cluster.get('ConfigMap', 'kube-flannel-cfg');
    data['net-conf.json'] = data['net-conf.json'].replace('vxlan', 'host-gw');
    return cluster;
  }

  it.each([
    ['host-gw', hostGateway, (ip) => `via ${ip} dev eth0`],
    ['Calico', () => large(110, { cni: 'calico' }), (ip) => `via ${ip} dev tunl0 proto bird onlink`],
    [
      'Cilium',
      () => large(110, { cni: 'cilium' }),
      (_, host) => `via 10.32.${host}.200 dev cilium_host proto kernel src 10.32.${host}.200 mtu 1450`,
    ],
  ])('are folded under %s, with the same answers', (_, build, way) => {
    const cluster = build();
    const pastes = [1, 2].map((host) => {
      const peers = cluster.nodes.filter((_, at) => at !== host && !(host === 2 && at === 9));
      const routes = peers.map((node) => `${blockOf(cluster, node)} ${way(addressOf(node), host)}`);
      const own = ['default via 192.168.56.1 dev eth0', '192.168.56.0/24 dev eth0 proto kernel scope link'];
      return { name: `${host}.txt`, text: [`root@worker-${host}:~# ip route`, ...own, ...routes].join('\n') };
    });
    const paths = [HOSTS.slice(0, 2), ['worker-2', 'worker-9']];
    const answers = answersTo(withApi(cluster, parsed(pastes)), paths);
    expect(answers).toEqual(answersTo(withApi(cluster, unfolded(pastes)), paths));
    expect(answers.links.differences).toMatchObject([{ host: 'worker-2', peer: 'worker-9', kind: 'route' }]);
    expect(factsIn(pastes[0].text, 'route')).toHaveLength(3);
  });
});

describe('pseudonyms', () => {
  const PUBLIC = (text: string) => text.replaceAll('192.168.56.', '203.5.113.');

  it.each([
    ['with the API', true],
    ['without it', false],
  ])('leave no real MAC or address in a digest, and keep the findings, %s', (_, hasApi) => {
    const cluster = large();
    const faults = {
      'worker-2': { neighbour: { 'worker-1': OLD_MAC }, fdb: { 'worker-3': '192.168.56.250' } },
    };
    const texts = [
      ...(hasApi ? [{ name: 'api.json', text: cluster.dump() }] : []),
      ...ofHosts(cluster, { faults, whole: true }),
    ];
    const original = combine(texts.map(({ name, text }) => evidenceOf(PUBLIC(text), name)));
    const renamed = pseudonymise(original, 'key');
    const checksOf = (evidence) =>
      reportOf(evidence).findings.map(({ check, nodes }) => [check, nodes.length]);
    expect(checksOf(renamed)).toEqual(checksOf(original));
    expect(checksOf(original)).toContainEqual(['vtep-mac-stale', 1]);

    const rowsIn = (evidence) =>
      foldedTablesIn(buildTopology(evidence)).flatMap(({ shared, own }) => [...shared.rows, ...own].flat());
    const isReal = (text) => /^(6e:|203\.5\.113\.)/.test(text);
    expect(rowsIn(original).filter(isReal).length).toBeGreaterThan(10);
    expect(rowsIn(renamed)).toHaveLength(rowsIn(original).length);
    expect(rowsIn(renamed).filter(isReal)).toEqual([]);
    const cellsIn = ({ observations }) =>
      observations.flatMap(({ facts }) =>
        facts.flatMap(({ table, sketch }) => (sketch && table !== 'route' ? sketch.split(' ') : [])),
      );
    const real = new Set(cellsIn(original).filter((cell) => /[^0]/.test(cell)));
    expect(cellsIn(renamed).filter((cell) => real.has(cell))).toEqual([]);
  });
});
