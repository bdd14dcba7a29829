import { expect, it } from 'vitest';
import { FLANNEL, foundBy, nft, on, ping, saved, ufw, zone } from './pastes';

const DOCKER = [
  '-P FORWARD DROP',
  '-A FORWARD -m comment --comment "kubernetes forwarding rules" -j KUBE-FORWARD',
  '-A FORWARD -j DOCKER-USER',
  '-A FORWARD -o docker0 -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT',
  '-A FORWARD -i docker0 ! -o docker0 -j ACCEPT',
];
const FAILS = ping('cp', '10.244.1.5', 0);
const jump = (chain: string) => `-A FORWARD -j ${chain}`;

it.each([
  ["Docker's policy", FLANNEL + saved('w1', ...DOCKER), 'w1'],
  ['a grep for the chain', FLANNEL + on('w1', 'iptables -S | grep FORWARD', ...DOCKER), 'w1'],
  [
    "a REJECT above flannel's chain",
    FLANNEL + saved('w1', '-P FORWARD ACCEPT', jump('REJECT'), jump('FLANNEL-FWD')),
    'w1',
  ],
  ['another table', FLANNEL + saved('w1', ...DOCKER, jump('FLANNEL-FWD')) + nft('w1', 'forward'), 'w1'],
  [
    'the policy alone, and a failure',
    FLANNEL + FAILS + on('w1', 'iptables -S | head -1', '-P FORWARD DROP'),
    'w1 (likely)',
  ],
  ['ufw, and a failure', FLANNEL + FAILS + ufw('w1'), 'w1 (likely)'],
  ['firewalld, and a failure', FLANNEL + FAILS + zone('w1', '8472/udp'), 'w1 (likely)'],
  [
    "the kernel's log",
    on(
      'w1',
      'dmesg',
      '[ 9.100001] filter_FWD_public_REJECT: IN=flannel.1 OUT=cni0 SRC=10.244.0.4 DST=10.244.1.5 LEN=60',
    ),
    'w1',
  ],
  ...['FLANNEL-FWD', 'cali-FORWARD', 'CILIUM_FORWARD'].map((chain) => [
    chain,
    FLANNEL + FAILS + saved('w1', ...DOCKER, jump(chain)),
    '',
  ]),
  ['an accepted range', FLANNEL + saved('w1', ...DOCKER, '-A FORWARD -s 10.244.0.0/16 -j ACCEPT'), ''],
  ['a host with only Docker', saved('w1', '-P FORWARD DROP', jump('DOCKER-USER')), ''],
  ['ufw alone', FLANNEL + ufw('w1'), ''],
  ["ufw's route rule", FLANNEL + FAILS + ufw('w1', 'Anywhere    ALLOW FWD   10.244.0.0/16'), ''],
  ['a repair', FLANNEL + saved('w1', ...DOCKER) + on('w1', 'iptables -P FORWARD ACCEPT'), ''],
])('forward-policy-drop on %s', (_, paste, nodes) =>
  expect(foundBy('forward-policy-drop', paste)).toBe(nodes),
);

const WARNING = '# Warning: iptables-legacy tables present, use iptables-legacy to see them';
const NAT = ['*nat', ':POSTROUTING ACCEPT [0:0]', '-A POSTROUTING -j KUBE-POSTROUTING', 'COMMIT'];
const legacy = (...lines: string[]) => on('w1', 'iptables-legacy-save', ...lines);
const counted = (backend: string, lines: number) =>
  on('w1', `iptables-${backend}-save | wc -l`, String(lines));
const PLAIN = on('w1', 'iptables-save', ...NAT, WARNING);

it.each([
  ['rules in both', PLAIN + legacy(...NAT), 'w1'],
  ['counts', counted('nft', 212) + counted('legacy', 96), 'w1'],
  [
    "a pod's own iptables",
    `${PLAIN}$ kubectl exec kube-proxy-x -- iptables -V\niptables v1.6.1\n`,
    'w1 (likely)',
  ],
  ['empty legacy tables', PLAIN + legacy('*filter', ':INPUT ACCEPT [0:0]', 'COMMIT'), ''],
  ['the count of empty tables', counted('nft', 212) + counted('legacy', 24), ''],
  [
    "the kubelet's own chain",
    PLAIN + legacy('*filter', '-A INPUT -j KUBE-FIREWALL', '-A KUBE-FIREWALL -j DROP', 'COMMIT'),
    '',
  ],
  ['one backend under two names', on('w1', 'iptables-save', ...NAT) + legacy(...NAT), ''],
  ['the warning alone', PLAIN, ''],
])('iptables-backend-mismatch on %s', (_, paste, nodes) =>
  expect(foundBy('iptables-backend-mismatch', paste)).toBe(nodes),
);

const firewalld = (...zoneRules: string[]) =>
  on(
    'w1',
    'nft list ruleset',
    'table inet firewalld {',
    'chain filter_FORWARD {',
    'type filter hook forward priority filter + 10; policy accept;',
    'ct state { established, related } accept',
    'ct status dnat accept',
    'ip6 daddr { ::/96, 2002::/24 } reject with icmpv6 addr-unreachable',
    'jump filter_FORWARD_ZONES',
    'reject with icmpx admin-prohibited\n}',
    'chain filter_FORWARD_ZONES {',
    ...zoneRules,
    'goto filter_FWD_public\n}',
    'chain filter_FWD_public {\noifname "ens3" accept\n}',
    'chain filter_FWD_trusted {\naccept\n}\n}',
  );

it("follows firewalld's own chains", () => {
  expect(foundBy('forward-policy-drop', FLANNEL, firewalld())).toBe('w1');
  expect(
    foundBy('forward-policy-drop', FLANNEL, firewalld('ip saddr 10.244.0.0/16 goto filter_FWD_trusted')),
  ).toBe('');
});
