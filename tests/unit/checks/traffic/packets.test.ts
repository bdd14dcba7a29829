import { expect, it } from 'vitest';
import { ADDRESSES, capture, FLANNEL, foundBy, on, ping } from './pastes';

const logged = (port: number) =>
  on('w1', 'dmesg', `[ 60.100001] UDP: bad checksum. From 10.7.0.11:5000 to 10.7.0.12:${port} ulen 90`);
const captured = (host: string) =>
  on(
    host,
    'tcpdump -vvni eth0 udp',
    '10:00:01.000001 IP (tos 0x0, ttl 64, id 1, offset 0, flags [none], proto UDP (17), length 134)',
    '    10.7.0.11.5000 > 10.7.0.12.8472: [bad udp cksum 0x1534 -> 0xa8e3!] OTV, flags [I] (0x08), overlay 0, instance 1',
  );
const NO_DNS = on('cp', 'dig @10.96.0.10 kubernetes', ';; connection timed out; no servers could be reached');

it.each([
  ["the receiver's log", logged(8472), 'cp'],
  ["the receiver's capture", captured('w1') + NO_DNS, 'cp'],
  ["the sender's capture", captured('cp') + NO_DNS, ''],
  ['another port', logged(53), ''],
  ['offload alone', on('cp', 'ethtool -k flannel.1', '\ttx-checksum-ip-generic: on'), ''],
  ['a repair', logged(8472) + on('cp', 'ethtool -K flannel.1 tx-checksum-ip-generic off'), ''],
])('vxlan-checksum-offload on %s', (_, paste, nodes) =>
  expect(foundBy('vxlan-checksum-offload', FLANNEL, paste)).toBe(nodes),
);

const DIRECT = ADDRESSES + on('cp', 'ip route | grep 10.244', '10.244.1.0/24 via 10.7.0.12 dev eth0');
const ECHO = '10.244.0.4 > 10.244.1.5: ICMP echo request, id 1, seq 1, length 64';
const aws = (value: boolean) =>
  `$ aws ec2 describe-instance-attribute --instance-id i-0123456789abcdef0 --attribute sourceDestCheck\n{\n  "SourceDestCheck": {\n    "Value": ${value}\n  }\n}\n`;

it.each([
  ["AWS's check", DIRECT + aws(true), 'cluster (likely)'],
  [
    "Google's, and a failure",
    `${DIRECT}${ping('cp', '10.244.1.5', 0)}$ gcloud compute instances describe w1\ncanIpForward: false\n`,
    'cluster',
  ],
  ['two captures', DIRECT + capture('cp', 'icmp', ECHO) + capture('w1', 'icmp'), 'cluster'],
  [
    "Calico's routes with no pool shown",
    on(
      'cp',
      'ip route | grep bird',
      'blackhole 172.20.1.0/26 proto bird',
      '172.20.7.0/26 via 10.7.0.12 dev eth0 proto bird',
    ) + aws(true),
    'cluster (likely)',
  ],
  ['packets that arrive', DIRECT + capture('cp', 'icmp', ECHO) + capture('w1', 'icmp', ECHO), ''],
  ['a check that is off', DIRECT + aws(false), ''],
  [
    'a check that was lifted',
    `${DIRECT}${aws(true)}$ aws ec2 modify-instance-attribute --no-source-dest-check\n`,
    '',
  ],
  ['a tunnel', FLANNEL + aws(true), ''],
  ['direct routes alone', DIRECT, ''],
])('underlay-drops-unencapsulated-pod-traffic on %s', (_, paste, nodes) =>
  expect(foundBy('underlay-drops-unencapsulated-pod-traffic', paste)).toBe(nodes),
);
