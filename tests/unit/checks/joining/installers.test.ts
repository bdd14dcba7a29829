import { describe, expect, it } from 'vitest';
import { commandsOf } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';
import { alarmsIn, first, journal, nodes, on } from './pastes';

const config = (host: string, distribution: string, ...lines: string[]) =>
  on(host, `cat /etc/rancher/${distribution}/config.yaml`, 'token: s3cret', ...lines);

describe('inventory-ip-commented-out', () => {
  const ini = (variables: string) =>
    on('ops', 'cat inventory.ini', '[kube_control_plane]', `fir ansible_host=fir.example.org ${variables}`);
  const YAML = on(
    'ops',
    'cat hosts.yaml',
    'all:',
    '  children:',
    '    kube_node:',
    '      hosts:',
    '        fir:',
    '          ansible_host: 10.0.2.15',
    '          # ip: 172.20.0.4',
  );
  const host = (...more: string[]) =>
    on(
      'fir',
      'ip route',
      'default via 10.0.2.2 dev eth0 src 10.0.2.15',
      '10.0.2.0/24 dev eth0 scope link',
      ...more,
    );
  const TWO_NICS = host('172.20.0.0/24 dev eth1 scope link src 172.20.0.4');

  it.each([
    ['INI', ini('# ip=172.20.0.4 etcd_member_name=etcd1')],
    ['YAML', YAML],
    ['a grepped line', on('ops', 'grep fir inventory.ini', 'fir ansible_host=10.0.2.15 #ip=172.20.0.4')],
  ])('is read from %s', (_, text) =>
    expect(alarmsIn(text + TWO_NICS)).toEqual(['error inventory-ip-commented-out fir']),
  );

  it.each([
    ['one NIC', ini('# ip=172.20.0.4') + host()],
    ['the address in use', ini('# ip=10.0.2.15') + TWO_NICS],
    ['an ip that is set as well', ini('ip=172.20.0.4 # ip=172.20.0.9') + TWO_NICS],
    ['the inventory alone', ini('# ip=172.20.0.4')],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text)).toEqual([]));
});

describe('rke2-wrong-join-port', () => {
  const DENIED = journal(
    'fir',
    'rke2',
    'failed to get CA certs: https://127.0.0.1:6444/cacerts: 401 Unauthorized',
  );

  it.each([
    ['the config', config('fir', 'rke2', 'server: https://10.3.7.1:6443'), 'certain'],
    ['the 401 alone', DENIED, 'likely'],
    [
      "the balancer's server",
      journal('fir', 'rke2', 'Adding server to load balancer rke2-agent-load-balancer: 10.3.7.1:6443') +
        DENIED,
      'certain',
    ],
    [
      'the install command',
      on('fir', 'curl -sfL https://get.rke2.io | RKE2_URL=https://10.3.7.1:6443 sh -'),
      'certain',
    ],
  ])('is shown by %s', (_, text, certainty) =>
    expect(first(text)).toMatchObject({ check: 'rke2-wrong-join-port', nodes: ['fir'], certainty }),
  );

  it.each([
    ['k3s', config('fir', 'k3s', 'server: https://10.3.7.1:6443')],
    ['the right port', config('fir', 'rke2', 'server: https://10.3.7.1:9345') + DENIED],
    ["a balancer's port", config('fir', 'rke2', 'server: https://lb.example.org:19345')],
    [
      'the balancer for the API',
      journal(
        'fir',
        'rke2',
        'Adding server to load balancer rke2-api-server-agent-load-balancer: 10.3.7.1:6443',
      ),
    ],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text)).toEqual([]));
});

describe('k3s-server-config-mismatch', () => {
  const FOUNDER = config('oak', 'k3s', 'cluster-init: true', 'cluster-cidr: 10.52.0.0/16');
  const joiner = (...lines: string[]) => config('fir', 'k3s', 'server: https://10.3.7.1:6443', ...lines);
  const install = (host: string, flags: string) =>
    on(host, `curl -sfL https://get.k3s.io | K3S_TOKEN=x sh -s - server ${flags}`);

  it.each([
    ['the log', journal('fir', 'k3s', 'critical configuration mismatched: cluster-cidr'), 'certain'],
    ['two values', FOUNDER + joiner('cluster-cidr: 10.62.0.0/16'), 'certain'],
    ['a value against the default', FOUNDER + joiner('tls-san: lb'), 'likely'],
    [
      'install commands',
      install('oak', '--cluster-init --cluster-cidr=10.52.0.0/16') +
        install('fir', '--server https://10.3.7.1:6443'),
      'likely',
    ],
  ])('is shown by %s', (_, text, certainty) =>
    expect(first(text)).toMatchObject({
      check: 'k3s-server-config-mismatch',
      nodes: ['fir'],
      certainty,
      title: expect.stringContaining('cluster-cidr'),
    }),
  );

  it.each([
    ['an agent', FOUNDER + joiner()],
    ['equal settings', FOUNDER + joiner('cluster-cidr: 10.52.0.0/16', 'flannel-backend: vxlan')],
    [
      'a filtered file',
      FOUNDER +
        on(
          'fir',
          'grep -v cidr /etc/rancher/k3s/config.yaml',
          'server: https://10.3.7.1:6443',
          'tls-san: lb',
        ),
    ],
    [
      'a later start',
      journal('fir', 'k3s', 'critical configuration mismatched: cluster-cidr', 'k3s is up and running'),
    ],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text)).toEqual([]));
});

describe('k3s-node-password-rejected', () => {
  const REJECTED =
    "Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry";

  it.each([
    ["the agent's log", journal('fir', 'k3s', REJECTED), 'k3s'],
    ["RKE2's log", journal('fir', 'rke2', REJECTED), 'rke2'],
    [
      "the server's log",
      journal('oak', 'k3s', 'unable to verify password for node fir: hash does not match'),
      'k3s',
    ],
  ])('is shown by %s', (_, text, distribution) => {
    expect(alarmsIn(text)).toEqual(['error k3s-node-password-rejected fir']);
    expect(commandsOf(diagnosePaste(text), 'k3s-node-password-rejected')).toContain(
      `fir.node-password.${distribution}`,
    );
  });

  it.each([
    ['a Ready Node of that name', journal('fir', 'k3s', REJECTED) + nodes('fir Ready')],
    ['a later start', journal('fir', 'k3s', REJECTED, 'k3s agent is up and running')],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text).join()).not.toContain('password'));
});
