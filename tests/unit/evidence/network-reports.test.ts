import { expect, test } from 'vitest';
import { combine } from '@/lib/evidence/evidence';
import { extended, piecesOf } from '@/lib/server/pieces';
import { buildTopology } from '@/lib/topology/topology';
import { hostReport, networkReport, nodeTable } from '@/tests/support/host-inputs';
import { evidenceOf } from '@/tests/support/paste';

const [EARLIER, LATER] = [new Date('2026-01-01T10:00:00Z'), new Date('2026-01-01T10:01:00Z')];

const rules = (program: string) =>
  `plumbline$ ${program} -c\n*filter\n:INPUT ACCEPT [0:0]\n[5:500] -A INPUT -p udp --dport 8472 -j DROP\nCOMMIT`;
const forwarding = (value: number) => `plumbline$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = ${value}`;
const BEFORE = {
  time: EARLIER,
  mtu: 1400,
  more: [
    'plumbline$ ip route\n10.244.9.0/24 via 10.9.0.9 dev eth0',
    rules('iptables-nft-save'),
    forwarding(0),
  ].join('\n'),
};
const AFTER = { time: LATER, more: forwarding(1) };

function stateOf(evidence) {
  const { facts } = buildTopology(evidence);
  return {
    mtus: facts
      .host('w1')
      .on('link')
      .map(({ mtu }) => mtu),
    routes: facts.host('w1').on('route').length,
    chains: facts.host('w1').on('firewallChain').length,
    forwards: facts
      .host('w1')
      .on('setting')
      .find(({ area }) => area === 'sysctl')?.value,
    hasKubelet: facts
      .host('w1')
      .on('process')
      .some(({ program }) => program === 'kubelet'),
  };
}

test.each([
  ['a network report after a full one', hostReport('w1', BEFORE), networkReport('w1', AFTER)],
  ['a full report after a network one', networkReport('w1', BEFORE), hostReport('w1', AFTER)],
  ["the Node's name after the hostname", hostReport('w1.example.com', BEFORE), networkReport('w1', AFTER)],
  ["the hostname after the Node's name", networkReport('w1', BEFORE), hostReport('w1.example.com', AFTER)],
])('%s gives the newer network, and the rest of the full report', (_name, ...texts) => {
  const nodes = evidenceOf(nodeTable(['w1', 'Ready']), 'nodes.txt');
  const [older, newer] = texts.map((text, index) => evidenceOf(text, `${index}.txt`));
  const stored = piecesOf(combine([older, newer])).map(({ evidence }) => evidence);
  for (const parts of [[older, newer], [newer, older], [extended(older, newer)], stored]) {
    const state = stateOf(combine([nodes, ...parts]));
    expect(state).toEqual({ mtus: [1500], routes: 0, chains: 0, forwards: '1', hasKubelet: true });
  }
  expect(stateOf(combine([nodes, older]))).toMatchObject({
    mtus: [1400],
    routes: 1,
    chains: 1,
    forwards: '0',
  });
});

test('legacy rules outlast a report that could not read them', () => {
  const full = hostReport('w1', { time: EARLIER, more: rules('iptables-legacy-save') });
  expect(stateOf(evidenceOf(full + networkReport('w1', AFTER))).chains).toBe(1);
});
