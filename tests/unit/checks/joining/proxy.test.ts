import { describe, expect, it } from 'vitest';
import { bypassesProxy } from '@/lib/net/no-proxy';
import { alarmsIn, first, join, JOINED, nodes, on } from './pastes';

const PROXY = 'http://10.8.0.9:3128';
const WARNING = `\t[WARNING HTTPProxy]: Connection to "https://10.3.7.1" uses proxy "${PROXY}". If that is not intended, adjust your proxy settings`;
const INFO =
  'error execution phase preflight: Get "https://10.3.7.1:6443/api/v1/namespaces/kube-public/configmaps/cluster-info?timeout=10s"';
const env = (noProxy: string) =>
  on('fir', 'env | grep -i proxy', `https_proxy=${PROXY}`, `no_proxy=${noProxy}`);
const dropIn = (unit: string) =>
  on(
    'fir',
    `cat /etc/systemd/system/${unit}.service.d/proxy.conf`,
    '[Service]',
    `Environment="HTTPS_PROXY=${PROXY}" "NO_PROXY=localhost"`,
  );

describe('proxy-intercepts-api-traffic', () => {
  it.each([
    ["kubeadm's warning", join('', WARNING)],
    ['a refused CONNECT', join('', `${INFO}: Forbidden`)],
    [
      'a proxy that is down',
      join('', `${INFO}: proxyconnect tcp: dial tcp 10.8.0.9:3128: connect: connection refused`),
    ],
    [
      "kubectl's error",
      on('fir', 'kubectl get nodes', 'Unable to connect to the server: Service Unavailable'),
    ],
    ["curl's tunnel", on('fir', 'curl -kv https://10.3.7.1:6443/', '> CONNECT 10.3.7.1:6443 HTTP/1.1')],
    ['the environment', env('localhost,10.3.*') + join('')],
    [
      'a kubeconfig',
      env('localhost') + on('fir', 'grep server ~/.kube/config', '  server: https://10.3.7.1:6443'),
    ],
    ['an export', on('fir', `export HTTPS_PROXY=${PROXY}`) + join('')],
    [
      "the kubelet's unit",
      dropIn('kubelet') +
        on('fir', 'grep server: /etc/kubernetes/kubelet.conf', '  server: https://10.3.7.1:6443'),
    ],
  ])('is shown by %s', (_, text) =>
    expect(alarmsIn(text)).toEqual(['error proxy-intercepts-api-traffic fir']),
  );

  it('blames the master when its calls to a kubelet are refused', () => {
    const logs = on(
      'ops',
      'kubectl logs web',
      'Error from server: Get "https://10.3.7.4:10250/containerLogs/default/web/web": Forbidden',
    );
    expect(alarmsIn(nodes('fir Ready') + logs)).toEqual(['error proxy-intercepts-api-traffic oak']);
  });

  it('warns of a bare host, and keeps what NO_PROXY had', () => {
    const finding = first(env('.corp.example') + on('fir', 'ip -br addr', 'eth0 UP 10.3.7.4/24'));
    expect(finding).toMatchObject({ check: 'proxy-intercepts-api-traffic', severity: 'warning' });
    expect(finding.fix.steps[0].command).toMatch(/^export NO_PROXY=\.corp\.example,.*10\.3\.7\.4 /);
  });

  it.each([
    ['a covering NO_PROXY', env('localhost,10.3.0.0/16') + join('')],
    ['a proxy for image pulls', dropIn('containerd') + dropIn('docker') + join('')],
    ['HTTP_PROXY alone', on('fir', `export HTTP_PROXY=${PROXY}`) + join('')],
    ['a proxy that was unset', env('') + on('fir', 'unset https_proxy') + join('')],
    [
      'kubectl working again',
      on('fir', 'kubectl get nodes', 'Unable to connect to the server: Forbidden') +
        on('fir', 'export no_proxy=10.3.7.1') +
        nodes(),
    ],
    ['a repair', env('localhost') + join('', WARNING) + on('fir', 'export no_proxy=10.3.7.1') + JOINED],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text)).toEqual([]));

  it.each([
    ['*', '10.3.7.1', true],
    ['a, 10.3.7.1:6443', '10.3.7.1', true],
    ['10.0.0.0/8', '10.96.0.0/12', true],
    ['10.96.0.1', '10.96.0.0/12', false],
    ['10.3.7.10', '10.3.7.1', false],
    ['example.org', 'api.example.org', true],
    ['.example.org', 'example.org', false],
    ['fd00::1', 'fd00::1', true],
  ])('reads NO_PROXY=%s for %s as %s', (noProxy, target, bypasses) =>
    expect(bypassesProxy(noProxy, target)).toBe(bypasses),
  );
});
