import { describe, expect, it } from 'vitest';
import { commandsOf, outcomeOf } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';
import { ADDRESSES, capture, FLANNEL, foundBy, nft, on, ping, saved, ufw, zone } from './pastes';

const VXLAN = '10.7.0.11.4000 > 10.7.0.12.8472: OTV, flags [I] (0x08), overlay 0, instance 1';
const STOCK_RULES = [
  'Chain INPUT (policy ACCEPT)',
  'target     prot opt source               destination',
  'KUBE-FIREWALL  all  --  anywhere             anywhere',
  'ACCEPT     all  --  anywhere             anywhere             state RELATED,ESTABLISHED',
  'ACCEPT     all  --  anywhere             anywhere',
  'ACCEPT     tcp  --  anywhere             anywhere             state NEW tcp dpt:ssh',
];
const REJECT =
  'REJECT     all  --  anywhere             anywhere             reject-with icmp-host-prohibited';
const group = (...rules: object[]) =>
  `$ aws ec2 describe-security-groups\n${JSON.stringify({ SecurityGroups: [{ IpPermissions: rules, IpPermissionsEgress: [{ IpProtocol: '-1' }] }] }, null, 2)}\n`;
const ports = (IpProtocol: string, FromPort: number, ToPort: number) => ({
  IpProtocol,
  FromPort,
  ToPort,
  IpRanges: [{ CidrIp: '10.7.0.0/16' }],
});
const blocked = (source: string) =>
  on(
    'w1',
    'dmesg',
    `[ 91.100001] [UFW BLOCK] IN=eth0 OUT= MAC=02:00 SRC=${source} DST=10.7.0.12 LEN=110 PROTO=UDP SPT=4000 DPT=8472 LEN=90`,
  );

describe('overlay-port-blocked', () => {
  it.each([
    ['ufw with the port as TCP', ufw('w1', '8472/tcp    ALLOW IN    Anywhere'), 'w1'],
    ["ufw that trusts an admin's address", ufw('w1', 'Anywhere    ALLOW IN    203.0.113.5'), 'w1'],
    ['firewalld', zone('w1', '10250/tcp 8285/udp'), 'w1'],
    ["firewalld's ports alone", on('w1', 'firewall-cmd --list-ports', '10250/tcp'), 'w1 (likely)'],
    [
      'a port that is saved and not loaded',
      zone('w1', '') + on('w1', 'firewall-cmd --permanent --list-ports', '8472/udp'),
      'w1',
    ],
    [
      'a policy',
      saved('w1', '-P INPUT DROP', '-A INPUT -i lo -j ACCEPT', '-A INPUT -p udp -m udp --dport 53 -j ACCEPT'),
      'w1',
    ],
    ['a rule on the way out', saved('w1', '-P OUTPUT ACCEPT', '-A OUTPUT -p udp --dport 8472 -j DROP'), 'w1'],
    ['a listing without interfaces', on('w1', 'iptables -L', ...STOCK_RULES, REJECT), 'w1 (likely)'],
    [
      'a counted row',
      on(
        'w1',
        'iptables -nvL INPUT | grep 8472',
        ' 12K 1M DROP  17  --  *  *  0.0.0.0/0  0.0.0.0/0  udp dpt:8472',
      ),
      'w1',
    ],
    ['nftables', nft('w1', 'input', 'tcp dport { 22, 10250 } accept', 'icmp type echo-request accept'), 'w1'],
    ["the kernel's log", blocked('10.7.0.11'), 'w1'],
    ['a security group', group(ports('tcp', 0, 65535)), 'cluster (likely)'],
    ['two captures', capture('cp', 'udp port 8472', VXLAN) + capture('w1', 'udp port 8472'), 'w1'],
    [
      'a rejection',
      capture(
        'cp',
        '',
        VXLAN,
        '10.7.0.12 > 10.7.0.11: ICMP host 10.7.0.12 unreachable - admin prohibited, length 142',
      ),
      'w1',
    ],
  ])('names %s', (_, paste, nodes) => expect(foundBy('overlay-port-blocked', FLANNEL, paste)).toBe(nodes));

  it.each([
    ['an open port', ufw('w1', '8472/udp    ALLOW IN    10.7.0.0/24')],
    ['a trusted subnet', ufw('w1', 'Anywhere    ALLOW IN    10.7.0.0/24')],
    ['a trusted interface', ufw('w1', 'Anywhere on eth1    ALLOW IN    Anywhere')],
    ['an inactive ufw', on('w1', 'ufw status', 'Status: inactive')],
    [
      'a trusted zone',
      zone('w1', '') + on('w1', 'firewall-cmd --get-active-zones', 'trusted', '  sources: 10.7.0.0/24'),
    ],
    [
      'a rich rule',
      zone('w1', '', '  rich rules:', '\trule family="ipv4" source address="10.7.0.0/24" accept'),
    ],
    ['a range of ports', zone('w1', '8000-9000/udp')],
    ['a port that was then opened', zone('w1', '') + on('w1', 'firewall-cmd --add-port=8472/udp', 'success')],
    ['an ipset', saved('w1', '-P INPUT DROP', '-A INPUT -m set --match-set nodes src -j ACCEPT')],
    ['a chain that is not shown', saved('w1', '-P INPUT DROP', '-A INPUT -j CLUSTER')],
    ['a loop of chains', saved('w1', '-P INPUT DROP', '-N A', '-A INPUT -j A', '-A A -j A')],
    [
      'a drop for strangers',
      saved('w1', '-P INPUT ACCEPT', '-A INPUT ! -s 10.7.0.0/24 -p udp --dport 8472 -j DROP'),
    ],
    ['a filtered listing', on('w1', 'iptables -S | grep DROP', '-P INPUT DROP')],
    ['a named set', nft('w1', 'input', 'ip saddr @nodes udp dport 8472 accept')],
    ['a stranger in the log', blocked('198.51.100.9')],
    ['an open security group', group(ports('udp', 8472, 8472))],
    ['a capture of something else', capture('cp', 'udp', VXLAN) + capture('w1', 'icmp')],
    ['packets that arrive', capture('cp', 'udp', VXLAN) + capture('w1', 'udp', VXLAN)],
    ['a host that is down', capture('cp', 'udp', VXLAN) + capture('w1', 'udp') + ping('cp', '10.7.0.12', 0)],
  ])('is quiet on %s', (_, paste) => expect(foundBy('overlay-port-blocked', FLANNEL, paste)).toBe(''));

  it('names the one peer that a rule drops, and breaks only that link', () => {
    const third = on('w2', 'hostname -I', '10.7.0.13');
    const rules = nft(
      'w1',
      'input',
      'ip saddr 10.7.0.13 udp dport 8472 counter packets 9 bytes 900 drop',
      'accept',
    );
    const report = diagnosePaste(FLANNEL + third + rules);
    expect(report.findings[0]?.links).toMatchObject([{ nodes: ['w1'], peers: ['w2'], state: 'broken' }]);
    expect(commandsOf(report, 'overlay-port-blocked')).toBe(
      'sudo nft insert rule inet filter input ip saddr 10.7.0.0/24 udp dport 8472 accept',
    );
  });

  it("needs only the kernel's log to know the tunnel", () =>
    expect(foundBy('overlay-port-blocked', blocked('10.7.0.11'))).toBe('w1'));

  it('asks for evidence when no firewall is shown', () =>
    expect(outcomeOf(diagnosePaste(FLANNEL), 'overlay-port-blocked')).toBe('needs-evidence'));
});

const IPIP_ROUTE =
  ADDRESSES + on('w1', 'ip route | grep bird', '192.168.5.0/26 via 10.7.0.11 dev tunl0 proto bird onlink');
const IPIP = '10.7.0.11 > 10.7.0.12: IP 192.168.5.1 > 192.168.9.2: ICMP echo request, id 1, seq 1, length 64';
const OPENSTACK = [
  '$ openstack security group rule list nodes',
  '| ID | IP Protocol | Ethertype | IP Range | Port Range | Direction |',
  '| a1 | tcp | IPv4 | 10.7.0.0/24 | 1:65535 | ingress |',
  '| a2 | None | IPv4 | 0.0.0.0/0 | | egress |\n',
].join('\n');

it.each([
  ['every TCP and UDP port', IPIP_ROUTE + zone('w1', '1-65535/tcp 1-65535/udp'), 'w1'],
  ['an OpenStack group', IPIP_ROUTE + OPENSTACK, 'cluster (likely)'],
  ['two captures', ADDRESSES + capture('cp', 'ip proto 4', IPIP) + capture('w1', 'ip proto 4'), 'w1'],
  ['an allowed protocol', IPIP_ROUTE + zone('w1', '179/tcp', '  protocols: ipencap'), ''],
  ['a group that allows it', `${IPIP_ROUTE}${OPENSTACK}| a3 | 4 | IPv4 | 10.7.0.0/24 | | ingress |\n`, ''],
  ["Calico's own rule", IPIP_ROUTE + saved('w1', '-P INPUT DROP', '-A INPUT -j cali-INPUT'), ''],
  [
    'an idle tunl0',
    FLANNEL + on('w1', 'ip link', '3: tunl0@NONE: <NOARP> mtu 1480 state DOWN') + zone('w1', '8472/udp'),
    '',
  ],
])('ipip-blocked on %s', (_, paste, nodes) => expect(foundBy('ipip-blocked', paste)).toBe(nodes));

const session = (info: string) =>
  on(
    'cp',
    'calicoctl node status',
    '| PEER ADDRESS | PEER TYPE | STATE | SINCE | INFO |',
    `| 10.7.0.12 | node-to-node mesh | start | 10:00:00 | ${info} |`,
  );
const noAnswer = (host: string, target: string, port: number) =>
  on(
    host,
    `nc -zv ${target} ${port}`,
    `nc: connect to ${target} port ${port} (tcp) failed: No route to host`,
  );

it.each([
  ['a closed port', session('Connect') + ufw('w1'), 'w1'],
  [
    'a peer that only pings',
    session('Connect') + ping('cp', '10.7.0.12', 2) + noAnswer('cp', '10.7.0.12', 179),
    'w1 (likely)',
  ],
  ['a peer that is down', session('Active Socket: No route to host') + ping('cp', '10.7.0.12', 0), ''],
  ['an open port', session('Connect') + ufw('w1', '179/tcp    ALLOW IN    Anywhere'), ''],
  ['a session opened from the other end', session('Established') + ufw('w1'), ''],
  ['no BGP', FLANNEL + ufw('w1'), ''],
])('bgp-port-blocked on %s', (_, paste, nodes) =>
  expect(foundBy('bgp-port-blocked', ADDRESSES, paste)).toBe(nodes),
);

const LISTENS = on('cp', 'ss -lntp', 'LISTEN 0 4096 *:6443 *:* users:(("kube-apiserver",pid=9,fd=3))');
const NO_API = noAnswer('w1', '10.7.0.11', 6443);

it.each([
  ['a closed port', LISTENS + zone('cp', '10250/tcp'), 'cp'],
  ['a failed connection and a listing', NO_API + ufw('cp'), 'cp'],
  ['a host that only pings', LISTENS + NO_API + ping('w1', '10.7.0.11', 2), 'cp (likely)'],
  ["RKE2's port", noAnswer('w1', '10.7.0.11', 9345) + zone('cp', '6443/tcp'), 'cp'],
  ['an open port', LISTENS + zone('cp', '6443/tcp'), ''],
  ["a worker's firewall", LISTENS + ufw('w1'), ''],
  [
    'Ready workers',
    LISTENS +
      ufw('cp') +
      on(
        'cp',
        'kubectl get nodes',
        'NAME   STATUS   ROLES    AGE   VERSION',
        'w1     Ready    <none>   9d    v1.30.1',
      ),
    '',
  ],
  ['a host that is down', NO_API + ping('w1', '10.7.0.11', 0), ''],
  ['nothing listening', on('cp', 'ss -lntp', 'LISTEN 0 128 *:22 *:*') + NO_API + ufw('cp'), ''],
  [
    'a repair',
    LISTENS + NO_API + ping('w1', '10.7.0.11', 2) + ufw('cp') + on('cp', 'ufw allow 6443/tcp', 'Rule added'),
    '',
  ],
])('firewall-blocks-api-port on %s', (_, paste, nodes) =>
  expect(foundBy('firewall-blocks-api-port', ADDRESSES, paste)).toBe(nodes),
);
