import { describe, expect, it } from 'vitest';
import { alarms } from '../../../support/diagnose';
import { diagnosePaste } from '../../../support/paste';
import { LARGE_LOST, linkOf, nft, OVERLAY_LOST, probed, touching } from './probed';

const on = (host: string, command: string, output: string) => `root@${host}:~# ${command}\n${output}\n`;

const saved = (host: string, policies: Record<string, string>, ...rules: string[]) => {
  const chains = ['INPUT', 'FORWARD', 'OUTPUT'].map((name) => `:${name} ${policies[name] ?? 'ACCEPT'} [0:0]`);
  return on(host, 'iptables-save', ['*filter', ...chains, ...rules, 'COMMIT'].join('\n'));
};

const LOSSY = { overlay: { loss: 0.8 }, fullSize: { loss: 0.8 } };

describe("a host's limit on pings", () => {
  const limit = (type: string) =>
    `-A INPUT -p icmp -m icmp --icmp-type ${type} -m limit --limit 1/sec -j ACCEPT`;
  const tunnel = '-A INPUT -p udp -m udp --dport 8472 -j ACCEPT';
  const byRate = saved('n1', { INPUT: 'DROP' }, limit('8'), tunnel, '-A INPUT -p tcp -j ACCEPT');
  const bySize = saved('n1', {}, '-A INPUT -p icmp -m length --length 1000:65535 -j DROP');
  const listed = (...rows: string[]) =>
    on(
      'n1',
      'iptables -nL INPUT',
      ['Chain INPUT (policy ACCEPT)', 'target prot opt source destination', ...rows].join('\n'),
    );
  const row = (target: string, extra: string) => `${target}  1  --  0.0.0.0/0  0.0.0.0/0  ${extra}`;
  const alarmsOf = (pings, paste) => alarms(probed({ pings: touching(['n1'], pings), pastes: [paste] }));

  it.each([
    ['heavy loss', LOSSY, byRate],
    ['whole loss', OVERLAY_LOST, byRate],
    ['the loss of large pings, by rate', LARGE_LOST, byRate],
    ['the loss of large pings, by size', LARGE_LOST, bySize],
    [
      'heavy loss, as -L lists it',
      LOSSY,
      listed(row('ACCEPT', 'icmptype 8 limit: avg 1/sec burst 5'), row('DROP', 'icmptype 8')),
    ],
    ['the loss of large pings, as -L lists it', LARGE_LOST, listed(row('DROP', 'length 1000:65535'))],
    ['heavy loss, in nft', LOSSY, nft('n1', 'icmp type echo-request limit rate over 1/second drop')],
  ])('explains %s', (_, pings, paste) => expect(alarmsOf(pings, paste)).toEqual([]));

  it.each([
    ['one on other ICMP', LOSSY, nft('n1', 'icmp type time-exceeded limit rate over 1/second drop')],
    ['one past which pings are accepted all the same', LOSSY, saved('n1', {}, limit('8'))],
    ['one by size, when small pings are lost', OVERLAY_LOST, bySize],
    ['one by size, when a router tells its MTU', { fullSize: { ...LARGE_LOST.fullSize, mtu: 1350 } }, bySize],
  ])('is not %s', (_, pings, paste) => expect(alarmsOf(pings, paste)[0]).toMatch(/ n1$/));
});

describe('forwarding rules for parts of the pod range', () => {
  const blockOf = (name: string) => probed().nodes.find((node) => node.name === name).podCidrs[0];
  const accepting = (...names: string[]) =>
    saved('n1', { FORWARD: 'DROP' }, ...names.map((name) => `-A FORWARD -s ${blockOf(name)} -j ACCEPT`));

  it('break only the link to a peer that they leave out', () => {
    const report = probed({ size: 3, pastes: [accepting('n0', 'n1')] });
    expect(alarms(report)).toEqual(['error forward-policy-drop n1']);
    expect([linkOf(report, 'n1', 'n2').state, linkOf(report, 'n0', 'n1').state]).toEqual([
      'broken',
      'measured',
    ]);
  });

  it.each([
    ['every node', () => accepting('n0', 'n1', 'n2')],
    ['one pod', () => saved('n1', {}, `-A FORWARD -s ${blockOf('n2').replace('0/24', '7/32')} -j DROP`)],
    ['one port', () => saved('n1', {}, `-A FORWARD -s ${blockOf('n2')} -p tcp -m tcp --dport 25 -j DROP`)],
  ])('raise nothing when they are for %s', (_, paste) =>
    expect(alarms(probed({ size: 3, pastes: [paste()] }))).toEqual([]),
  );
});

it('gives each host that drops the tunnel the rule that it needs', () => {
  const drop = (chain: string) => `-A ${chain} -p udp -m udp --dport 8472 -j DROP`;
  const pastes = [
    saved('n1', {}, drop('INPUT')),
    saved('n2', {}, drop('OUTPUT')),
    saved('n3', {}, drop('INPUT')),
  ];
  expect(probed({ pastes }).findings[0].fix.steps).toMatchObject([
    { on: 'n1', command: expect.stringContaining('-I INPUT') },
    { text: 'Do the same on n3.' },
    { on: 'n2', command: expect.stringContaining('-I OUTPUT') },
  ]);
});

describe('a routing rule for the pods', () => {
  const rules = (...lines: string[]) =>
    on('n1', 'ip rule', ['0:\tfrom all lookup local', ...lines, '32766:\tfrom all lookup main'].join('\n'));
  const diverting = `100:\tfrom ${probed().network.podRanges[0]} lookup vpn`;
  const inbound = (_, to) => (to === 'n1' ? OVERLAY_LOST : {});

  it('is the cause when only replies are lost', () =>
    expect(alarms(probed({ pings: inbound, pastes: [rules(diverting)] }))).toEqual([
      'error policy-route-diverts-pods n1',
    ]));

  it.each([
    ['pings pass', { pastes: [rules(diverting)] }],
    [
      'the main table comes first',
      { pings: inbound, pastes: [rules('99:\tfrom all lookup main', diverting)] },
    ],
    ['a later listing lacks it', { pings: inbound, pastes: [rules(diverting) + rules()] }],
    ['it is for other addresses', { pings: inbound, pastes: [rules('100:\tfrom 192.0.2.0/24 lookup vpn')] }],
  ])('raises nothing when %s', (_, scene) => expect(alarms(probed(scene))).toEqual([]));
});

describe('a bridge that is down', () => {
  const links = (veth: string) =>
    on(
      'elm',
      'ip link',
      `4: cni0: <NO-CARRIER,BROADCAST,MULTICAST,UP> mtu 1450 qdisc noqueue state DOWN mode DEFAULT\n${veth}`,
    );
  const veth = (name: string, master = '') =>
    `5: ${name}@if2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1450 qdisc noqueue ${master}state UP mode DEFAULT`;

  it("is likely the cause beside a pod's veth that is on no bridge", () =>
    expect(diagnosePaste(links(veth('veth29decd0b'))).findings).toMatchObject([
      { check: 'pod-bridge-down', nodes: ['elm'], certainty: 'likely' },
    ]));

  it('sits beneath NetworkManager only on the host where that holds it', () => {
    const down = links(veth('veth29decd0b'));
    const held = on('elm', 'nmcli -t device', 'cni0:bridge:connected:cni0');
    const { findings } = diagnosePaste(down + held + down.replace('@elm', '@oak'));
    const causes = findings
      .filter(({ check }) => check === 'pod-bridge-down')
      .map(({ nodes, causedBy }) => [nodes.join(), causedBy]);
    expect(Object.fromEntries(causes)).toEqual({ elm: 'networkmanager-manages-cni-devices:elm', oak: null });
  });

  it.each([
    ['no pods', links('')],
    ["Docker's veth", links(veth('veth29decd0'))],
    ["another bridge's port", links(veth('veth29decd0b', 'master br-9 '))],
    [
      'a veth with a route',
      links(veth('veth29decd0b')) +
        on('elm', 'ip route', 'default via 192.0.2.1 dev eth0\n10.9.0.2 dev veth29decd0b scope host'),
    ],
  ])('raises nothing with %s', (_, paste) => expect(alarms(diagnosePaste(paste))).toEqual([]));
});
