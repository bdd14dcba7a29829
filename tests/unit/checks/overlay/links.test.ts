import { describe, expect, it } from 'vitest';
import { countLinks } from '@/lib/report/link-counts';
import { alarms, commandsOf } from '../../../support/diagnose';
import { NOW } from '../../../support/objects';
import {
  ALL_LOST,
  LARGE_LOST,
  linkOf,
  minutesAgo,
  nft,
  OVERLAY_LOST,
  pair,
  probed,
  touching,
  UNDERLAY_LOST,
} from './probed';

const DOWN = 'error overlay-link-down';
const N0 = '192.168.56.11';
const both = (a, b) => (from, to) => ({ ...a(from, to), ...b(from, to) });
const oneWay = (pings) => (from, to) => (from === 'n1' && to === 'n2' ? pings : {});
const losing = (small, large) => ({ overlay: { loss: small }, fullSize: { loss: large } });
const acrossZones = (pings) => (from, to) => (from.slice(1) % 2 === to.slice(1) % 2 ? {} : pings);
const ready = (cluster, name) => cluster.node(name).status.conditions.find(({ type }) => type === 'Ready');
const n1Lost = touching(['n1'], OVERLAY_LOST);

describe('failed probes', () => {
  it.each([
    ['one node', { pings: n1Lost }, [`${DOWN} n1`], 4],
    ['two nodes', { pings: touching(['n1', 'n3'], OVERLAY_LOST) }, [`${DOWN} n1`, `${DOWN} n3`], 7],
    ['one pair', { pings: pair('n1', 'n2', OVERLAY_LOST) }, [`${DOWN} n1 n2`], 1],
    ['one pair of hosts', { pings: pair('n1', 'n2', ALL_LOST) }, [`${DOWN} n1 n2`], 1],
    ['every pair', { pings: () => OVERLAY_LOST }, [DOWN], 10],
    ['two zones', { zones: ['a', 'b'], pings: acrossZones(OVERLAY_LOST) }, [DOWN], 6],
    [
      'a node under a cloud that filters pings',
      { pings: both(() => UNDERLAY_LOST, n1Lost), pastes: [nft('n1', 'tcp dport 23 drop')] },
      [`${DOWN} n1`],
      4,
    ],
    ['a node under such a cloud, with no rules shown', { pings: both(() => UNDERLAY_LOST, n1Lost) }, [], 0],
    [
      'a pass that is clearly older',
      { pings: both(pair('n1', 'n2', { time: minutesAgo(20) }), oneWay({ ...OVERLAY_LOST, time: NOW })) },
      [`${DOWN} n1 n2`],
      1,
    ],
    [
      'a clock that is behind',
      { pings: both(() => ({ time: minutesAgo(90), plannedAt: NOW }), n1Lost) },
      [`${DOWN} n1`],
      4,
    ],
    [
      'a rule about other ICMP',
      { pings: n1Lost, pastes: [nft('n1', 'icmp type timestamp-request drop')] },
      [`${DOWN} n1`],
      4,
    ],
    ['heavy loss', { pings: touching(['n1'], losing(0.4, 0.6)) }, ['warning overlay-link-down n1'], 0],
    [
      'a narrow path',
      { zones: ['a', 'b'], pings: acrossZones(LARGE_LOST) },
      ['error mtu-too-large', `  ${DOWN}`],
      6,
    ],
    [
      'samples of a large cluster',
      { size: 60, peers: [1, 2, 7], pings: touching(['n40', 'n41'], OVERLAY_LOST) },
      [`${DOWN} n40`, `${DOWN} n41`],
      11,
    ],
  ])('%s', (_, scene, expected, broken) => {
    const report = probed(scene);
    expect(alarms(report)).toEqual(expected);
    expect(countLinks(report).broken).toBe(broken);
  });

  it.each([
    ['a healthy cluster', {}, 'passed', 'measured'],
    ['a cloud that filters pings', { pings: () => UNDERLAY_LOST }, 'passed', 'measured'],
    ['one lost packet', { pings: () => losing(0.2, 0) }, 'passed', 'measured'],
    ['a fault that only one end has seen', { pings: oneWay(OVERLAY_LOST) }, 'contradicted', 'measured'],
    [
      'a host that ignores pings',
      { pings: (_, to) => (to === 'n2' ? ALL_LOST : {}) },
      'contradicted',
      'measured',
    ],
    [
      'the same, in a sample',
      { peers: [1], pings: (_, to) => (to === 'n2' ? ALL_LOST : {}) },
      'icmp-filtered',
      'unknown',
    ],
    ['nothing answered', { pings: () => ALL_LOST }, 'icmp-filtered', 'unknown'],
    [
      'a rule against ICMP',
      { pings: touching(['n1'], ALL_LOST), pastes: [nft('n1', 'ip protocol icmp drop')] },
      'icmp-filtered',
      'unknown',
    ],
    [
      'the same on the tunnel alone',
      { pings: n1Lost, pastes: [nft('n1', 'iifname "flannel.1" ip protocol icmp drop')] },
      'icmp-filtered',
      'unknown',
    ],
    [
      'a peer that came back since',
      {
        pings: both(() => ({ time: minutesAgo(2) }), n1Lost),
        change: (cluster) => (ready(cluster, 'n1').lastTransitionTime = minutesAgo(1)),
      },
      'peer-down',
      'unknown',
    ],
    ['stale probes', { pings: both(() => ({ time: minutesAgo(90) }), n1Lost) }, undefined, 'unknown'],
    [
      'an old address',
      { pings: () => ({ ...OVERLAY_LOST, overlay: { result: 'timeout', target: '10.244.99.0' } }) },
      'underlay-only',
      'agrees',
    ],
  ])('raise nothing for %s', (_, scene, outcome, state) => {
    const report = probed(scene);
    expect(alarms(report)).toEqual([]);
    expect(report.links?.measurements.find(({ from, to }) => from === 'n1' && to === 'n2')?.outcome).toBe(
      outcome,
    );
    expect(linkOf(report, 'n1', 'n2')?.state).toBe(state);
  });

  it('raise nothing more for a node that is down', () => {
    const report = probed({
      pings: touching(['n1'], ALL_LOST),
      change: (cluster) => (ready(cluster, 'n1').status = 'Unknown'),
      pastes: [nft('n1', 'tcp dport 23 drop')],
    });
    expect(alarms(report).join()).not.toContain('overlay-link-down');
  });

  it('give a narrow path an MTU that fits', () => {
    const report = probed({ pings: () => ({ fullSize: { result: 'too-large', mtu: 1370 } }) });
    expect(report.findings[0].fix.steps.map(({ text }) => text).join()).toContain('an MTU of 1370');
    expect(commandsOf(report, 'mtu-too-large')).toContain('ping -c 2 -M do -s 1472');
  });
});

describe('a firewall rule', () => {
  const dropping = (source) => [
    nft('n1', `ip saddr ${source} udp dport 8472 counter packets 9 bytes 900 drop`),
  ];

  it('takes the blame for its own links, and hides no others', () => {
    const pings = both(pair('n0', 'n1', OVERLAY_LOST), pair('n1', 'n3', OVERLAY_LOST));
    const report = probed({ pings, pastes: dropping(N0) });
    expect(alarms(report)).toEqual(['error overlay-port-blocked n1', `  ${DOWN} n1`, `${DOWN} n1 n3`]);
    expect(report.findings[0].evidence[0].text).toContain('packets 9');
    expect(linkOf(report, 'n1', 'n0')?.lost).toEqual({ from: 'n0', to: 'n1' });
    expect(linkOf(report, 'n1', 'n3')?.lost).toBeUndefined();
  });

  it('gives no direction when it drops both ways', () => {
    const rules = 'iptables -S\n-P INPUT ACCEPT\n-P FORWARD ACCEPT\n-P OUTPUT ACCEPT\n';
    const drops = ['INPUT', 'OUTPUT'].map((chain) => `-A ${chain} -p udp -m udp --dport 8472 -j DROP\n`);
    const link = linkOf(probed({ pings: n1Lost, pastes: [`root@n1:~# ${rules}`, ...drops] }), 'n1', 'n2');
    expect(link).toEqual({
      state: 'broken',
      reason: 'UDP 8472 dropped',
      finding: 'overlay-port-blocked:udp-8472',
    });
  });

  it('breaks the links of just the peers that it names, in a large cluster', () => {
    const report = probed({ size: 231, peers: [], pastes: dropping('192.168.57.0/24') });
    expect(countLinks(report).broken).toBe(30);
  });

  it.each([
    [n1Lost, ['certain']],
    [() => ({}), []],
  ])('that was only likely is settled by probes (%#)', (pings, expected) => {
    const pastes = [
      'root@n1:~# iptables -S INPUT | grep 8472\n-A INPUT -p udp -m udp --dport 8472 -j DROP\n',
    ];
    const certainties = ({ findings }) =>
      findings.filter(({ check }) => check === 'overlay-port-blocked').map(({ certainty }) => certainty);
    expect(certainties(probed({ peers: [], pastes }))).toEqual(['likely']);
    expect(certainties(probed({ pings, pastes }))).toEqual(expected);
  });
});

describe('full-size pings that fail one way, while all fail the other way', () => {
  const pings = (from, to) =>
    ({ 'n1 n2': { fullSize: { result: 'too-large', loss: 1, mtu: 1350 } }, 'n2 n1': OVERLAY_LOST })[
      `${from} ${to}`
    ] ?? {};

  it('prove no narrow path', () => {
    const report = probed({ pings });
    expect(alarms(report)).toEqual([]);
    expect(linkOf(report, 'n1', 'n2').state).not.toBe('measured');
  });

  it('do when a rule against pings explains the other way', () => {
    const pastes = [nft('n1', 'iifname "flannel.1" icmp type echo-request drop')];
    expect(alarms(probed({ pings, pastes }))[0]).toBe('error mtu-too-large n1 n2');
  });
});
