import { expect, it } from 'vitest';
import { factsIn } from '@/tests/support/paste';
import { on } from './pastes';

const PING = 'PING 10.7.0.9 (10.7.0.9) 1472(1500) bytes of data.';

it.each([
  [
    'ping -M do -s 1472 db',
    `${PING}\nping: local error: message too long, mtu=1450`,
    { bytes: 1500, dontFragment: true, result: 'too-large', mtu: 1450 },
  ],
  [
    'ping 10.7.0.9',
    '64 bytes from 10.7.0.9: seq=0 ttl=62 time=0.5 ms',
    { protocol: 'icmp', result: 'answered' },
  ],
  ['ping -c 1 10.7.0.9', 'From 10.7.0.1 icmp_seq=1 Destination Host Unreachable', { result: 'unreachable' }],
  ['nc -zv -w 2 10.7.0.9 179', 'Ncat: TIMEOUT.', { port: 179, result: 'timeout' }],
  [
    'nc -zv db 179',
    'Connection to 10.7.0.9 179 port [tcp/bgp] succeeded!',
    { port: 179, result: 'answered' },
  ],
  [
    'telnet 10.7.0.9 6443',
    'telnet: connect to address 10.7.0.9: No route to host',
    { port: 6443, result: 'unreachable' },
  ],
  [
    'curl -m 1 https://10.7.0.9',
    'curl: (28) Connection timed out after 1003 milliseconds',
    { port: 443, result: 'timeout' },
  ],
  [
    'curl $API',
    'curl: (7) Failed connect to 10.7.0.9:6443; Connection refused',
    { port: 6443, result: 'refused' },
  ],
])('reads %s', (command, output, probe) =>
  expect(factsIn(on('w1', command, output), 'probe')).toMatchObject([
    { target: '10.7.0.9', on: 'w1', ...probe },
  ]),
);

it('takes no proof from a UDP probe, which succeeds when nothing answers', () => {
  const paste = on('w1', 'nc -zvu 10.7.0.9 8472', 'Connection to 10.7.0.9 8472 port [udp/*] succeeded!');
  expect(factsIn(paste, 'probe')).toEqual([]);
});

it("keeps a pod's probe apart from its host's", () => {
  const paste = on(
    'w1',
    'kubectl exec web -- ping -c1 10.7.0.9',
    '1 packets transmitted, 0 packets received',
  );
  expect(factsIn(paste, 'probe')).toEqual([]);
  expect(factsIn(paste, 'podProbe')).toMatchObject([{ target: '10.7.0.9', result: 'timeout' }]);
});
