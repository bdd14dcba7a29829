import { diagnosePaste } from '@/tests/support/paste';

export const on = (host: string, command: string, ...output: string[]) =>
  [`root@${host}:~# ${command}`, ...output, ''].join('\n');

/** What one check finds in a paste: "w1", "w1 (likely)", or "" when it is quiet. */
export function foundBy(check: string, ...parts: string[]): string {
  const finding = diagnosePaste(parts.join('')).findings.find((one) => one.check === check);
  if (!finding) return '';
  return (finding.nodes.join() || 'cluster') + (finding.certainty === 'likely' ? ' (likely)' : '');
}

export const ADDRESSES = on('w1', 'hostname -I', '10.7.0.12') + on('cp', 'hostname -I', '10.7.0.11');
export const FLANNEL =
  ADDRESSES + on('w1', 'ip route | grep 10.244', '10.244.0.0/24 via 10.244.0.0 dev flannel.1 onlink');

export const ping = (host: string, target: string, received: number) =>
  on(host, `ping -qc2 ${target} | grep loss`, `2 packets transmitted, ${received} received, time 1002ms`);

export const saved = (host: string, ...rules: string[]) => on(host, 'iptables -S', ...rules);

export const ufw = (host: string, ...rows: string[]) =>
  on(
    host,
    'ufw status verbose',
    'Status: active',
    'Default: deny (incoming), allow (outgoing), deny (routed)',
    'To                         Action      From',
    '22/tcp                     ALLOW IN    Anywhere',
    ...rows,
  );

export const zone = (host: string, ports: string, ...more: string[]) =>
  on(
    host,
    'firewall-cmd --list-all',
    'public (active)',
    '  target: default',
    '  interfaces: ens3',
    '  services: dhcpv6-client ssh',
    `  ports: ${ports}`,
    ...more,
  );

export const nft = (host: string, hook: string, ...rules: string[]) =>
  on(
    host,
    'nft list ruleset',
    'table inet filter {',
    '\tset nodes {\n\t\ttype ipv4_addr\n\t\telements = { 10.7.0.11,\n\t\t\t10.7.0.12 }\n\t}',
    `\tchain ${hook} {`,
    `\t\ttype filter hook ${hook} priority filter; policy drop;`,
    '\t\tct state vmap { invalid : drop, established : accept, related : accept }',
    '\t\tiifname "lo" accept',
    ...rules.map((rule) => `\t\t${rule}`),
    '\t}',
    '}',
  );

export const capture = (host: string, filter: string, ...packets: string[]) =>
  on(
    host,
    `tcpdump -ni eth0 ${filter}`,
    ...packets.map((packet) => `10:00:01.000001 IP ${packet}`),
    `${packets.length} packets captured`,
  );
