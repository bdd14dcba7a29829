import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { choosePeers } from '@/lib/collector/peer-choice';
import { wholePeerList } from '@/lib/collector/peer-list';
import { planPeers } from '@/lib/collector/peer-plan';
import { combine } from '@/lib/evidence/evidence';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { liveEvidence, planFor } from '@/tests/support/peer-plan';
import { FLANNEL, NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';

/** What cp-1 is to ping of worker-1, in a cluster with one change. */
function targetAfter(change: (cluster: TestCluster) => unknown, shape: ClusterShape = {}) {
  const cluster = buildCluster({ masters: 1, workers: 2, ...shape });
  change(cluster);
  const target = planFor(cluster)
    .peersOf('cp-1')
    ?.find(({ name }) => name === 'worker-1');
  return target && `${target.underlay} ${target.overlay}`;
}

const healthy = () => {};
const annotate = (key: string, value: string) => (cluster: TestCluster) =>
  (cluster.node('worker-1').metadata.annotations[key] = value);
const backend = (type: string) => annotate(`${FLANNEL}backend-type`, type);
const addresses =
  (...ips: string[]) =>
  (cluster: TestCluster) =>
    (cluster.node('worker-1').status.addresses = ips.map((address) => ({ type: 'InternalIP', address })));
const podCidr = (cidr: string) => (cluster: TestCluster) =>
  Object.assign(cluster.node('worker-1').spec, { podCIDR: cidr, podCIDRs: [cidr] });

// These plans are only read: nothing dials their addresses.
describe("a peer's addresses", () => {
  it.each<[string, (cluster: TestCluster) => unknown, ClusterShape, string | null]>([
    ["flannel's device", healthy, {}, '10.244.1.0'],
    ['IPv4 of two families', healthy, { dualStack: true }, '10.244.1.0'],
    ["host-gw's bridge", backend('host-gw'), {}, '10.244.1.1'],
    ['no bridge before the first pod', backend('host-gw'), { pods: 0 }, null],
    ['no device under ipsec', backend('ipsec'), {}, null],
    ["Calico's tunnel", healthy, { cni: 'calico' }, '172.20.116.128'],
    [
      'no tunnel address outside the pools',
      annotate('projectcalico.org/IPv4IPIPTunnelAddr', '192.0.2.7'),
      { cni: 'calico' },
      null,
    ],
    ["Cilium's router", healthy, { cni: 'cilium' }, '10.32.1.200'],
    ['none for an unknown CNI', healthy, { cni: 'none' }, null],
    ['none that two Nodes claim', podCidr('10.244.2.0/24'), {}, null],
    ['none that is link-local', podCidr('169.254.7.0/24'), {}, null],
  ])('in the pod network: %s', (_, change, shape, overlay) => {
    expect(targetAfter(change, shape)).toBe(`192.168.56.21 ${overlay}`);
  });

  it("prefers the tunnel's endpoint, but only among the Node's own addresses", () => {
    expect(targetAfter(addresses('10.0.2.15', '192.168.56.21'))).toBe('192.168.56.21 10.244.1.0');
    expect(targetAfter(annotate(`${FLANNEL}public-ip`, '192.0.2.7'))).toBe('192.168.56.21 10.244.1.0');
  });

  it.each([
    '127.0.0.2',
    '169.254.7.7',
    '100.100.100.200',
    '224.0.0.1',
    '255.255.255.255',
    '0.0.0.0',
    '::',
    'fe80::1',
    'ff02::1',
    '::ffff:127.0.0.1',
    '192.168.56.22',
  ])('leaves out a Node whose only address is %s', (ip) => {
    expect(targetAfter(addresses(ip))).toBeUndefined();
  });

  it('leaves out odd names and Windows, and takes nothing from an upload', () => {
    const cluster = buildCluster({ masters: 1, workers: 3 });
    const pasted = evidenceOf(buildCluster({ masters: 2, workers: 5 }).dump());
    cluster.node('worker-2').metadata.labels['kubernetes.io/os'] = 'windows';
    cluster.node('worker-3').metadata.name = "x'; id";
    const plan = planPeers(combine([liveEvidence(cluster), pasted]), new Date(NOW));
    expect(plan.peersOf('cp-1')?.map(({ name }) => name)).toEqual(['worker-1']);
    expect(plan.peersOf('worker-2')).toHaveLength(2);
    expect([plan.peersOf('cp-2'), plan.peersOf("x'; id")]).toEqual([undefined, undefined]);
    expect(planPeers(pasted, new Date(NOW)).targets).toEqual([]);
  });
});

describe('the choice of peers', () => {
  const rings = (minLength: number, maxLength: number, zones: number) =>
    fc
      .array(fc.nat(zones - 1), { minLength, maxLength, size: 'max' })
      .map((picks) => picks.map((zone, id) => ({ id, zone: `zone-${zone}` })));
  const holds = <T>(input: fc.Arbitrary<T>, check: (value: T) => void) =>
    fc.assert(fc.property(input, check), { seed: 7, numRuns: 40 });

  it('is everyone else in a small cluster', () => {
    holds(rings(1, 17, 5), (ring) => {
      for (const [host, peers] of choosePeers(ring))
        expect(peers.toSorted((a, b) => a.id - b.id)).toEqual(ring.filter((other) => other !== host));
    });
  });

  it('is 8 others in a large one, of which 4 probe back, and joins all nodes', () => {
    holds(rings(18, 120, 60), (ring) => {
      const chosen = choosePeers(ring);
      const reached = new Set([ring[0]]);
      for (const host of reached) {
        const peers = chosen.get(host) ?? [];
        expect(new Set([host, ...peers]).size).toBe(9);
        expect(peers.filter((peer) => chosen.get(peer)?.includes(host)).length).toBeGreaterThanOrEqual(4);
        peers.forEach((peer) => reached.add(peer));
      }
      expect(reached.size).toBe(ring.length);
    });
  });

  it.each([
    ['up to 9 zones, however uneven', rings(18, 60, 9), true],
    [
      '30 zones of 8 nodes',
      fc.constant(Array.from({ length: 240 }, (_, id) => ({ id, zone: `z${id >> 3}` }))),
      false,
    ],
  ])('covers every pair of %s', (_, input, eitherWay) => {
    holds(input, (ring) => {
      const covered = new Set(
        [...choosePeers(ring)].flatMap(([host, peers]) => peers.map((peer) => `${host.zone} ${peer.zone}`)),
      );
      const zones = [...new Set(ring.map(({ zone }) => zone))];
      const isCovered = (a, b) =>
        a === b || covered.has(`${a} ${b}`) || (eitherWay && covered.has(`${b} ${a}`));
      expect(zones.filter((a) => zones.some((b) => !isCovered(a, b)))).toEqual([]);
    });
  });

  it('changes little when a node joins, and is written in few bytes', () => {
    const [before, after] = [300, 301].map((workers) =>
      planFor(buildCluster({ workers, pods: 0, zones: ['a', 'b', 'c'] })),
    );
    const changed = before.targets.filter(
      ({ name }) => JSON.stringify(before.peersOf(name)) !== JSON.stringify(after.peersOf(name)),
    );
    expect(changed.length).toBeLessThanOrEqual(16);
    expect(wholePeerList(after).length / 304).toBeLessThan(50);
  });
});
