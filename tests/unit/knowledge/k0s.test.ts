import { describe, expect, it } from 'vitest';
import { alarms } from '@/tests/support/diagnose';
import { adviceOf, installersIn } from '@/tests/support/installers';
import { diagnosePaste } from '@/tests/support/paste';
import { addresses, hostReport, nodeTable, typed } from '@/tests/unit/checks/nodes/lines';

const version = 'v1.33.1+k0s';
const running = (command) =>
  typed('ps -ef', `UID PID PPID C STIME TTY TIME CMD\nroot 701 1 2 09:00 ? 00:01:02 ${command}`);
const status = (unit, state) =>
  typed(
    `systemctl status ${unit}`,
    `● ${unit}.service - k0s\n     Loaded: loaded (/etc/systemd/system/${unit}.service; enabled; preset: enabled)\n     Active: ${state}`,
  );
const CONTROLLER = [
  running('/usr/local/bin/k0s controller --config=/etc/k0s/k0s.yaml'),
  status('k0scontroller', 'active (running)'),
];

describe('k0s is recognised', () => {
  it.each([
    ['from its Nodes', nodeTable({ version })],
    ['from a process', running('/usr/local/bin/k0s worker --token-file=/etc/k0s/token')],
    ['from a unit', status('k0sworker', 'active (running)')],
  ])('%s', (_, paste) => expect(diagnosePaste(paste).cluster.installer).toBe('k0s'));

  it.each([
    ['not from its kubectl', running('k0s kubectl get pods -w')],
    ['not from a unit that may not exist', typed('systemctl is-active k0sworker', 'inactive')],
  ])('%s', (_, paste) => expect(diagnosePaste(paste).cluster.installer).toBeNull());
});

it('takes a controller that is no Node for healthy', () => {
  const report = diagnosePaste(hostReport(...CONTROLLER), nodeTable({ name: 'elm', version }));
  expect(report.nodes.find(({ name }) => name === 'oak')?.roles).toContain('control-plane');
  expect(alarms(report)).toEqual([]);
});

describe("k0s gets its own commands, and no other installer's", () => {
  it.each([
    ['kubelet-not-running', 'sudo systemctl restart k0sworker', [status('k0sworker', 'inactive (dead)')]],
    [
      'control-plane-certs-expired',
      'sudo systemctl restart k0scontroller',
      [
        ...CONTROLLER,
        typed(
          'k0s kubectl get nodes',
          'Unable to connect to the server: tls: failed to verify certificate: x509: certificate has expired or is not yet valid: current time 2024-03-02T10:00:00Z is after 2024-02-01T09:00:00Z',
        ),
      ],
    ],
    [
      'apiserver-cert-missing-san',
      'spec.api.sans',
      [
        ...CONTROLLER,
        typed(
          'kubectl get nodes',
          'Unable to connect to the server: tls: failed to verify certificate: x509: certificate is valid for 127.0.0.1, 10.96.0.1, 10.1.0.5, not 192.0.2.7',
        ),
      ],
    ],
    [
      'pod-cidr-overlaps-host-network',
      'spec.network.podCIDR',
      [
        nodeTable({ version, ip: '10.244.0.5' }),
        addresses('10.244.0.5'),
        running(
          '/var/lib/k0s/bin/kube-controller-manager --allocate-node-cidrs=true --cluster-cidr=10.244.0.0/16',
        ),
      ],
    ],
  ])('%s', (check, own, parts) => {
    const advice = adviceOf(diagnosePaste(parts.join('\n')), check);
    expect(advice).toContain(own);
    expect(installersIn(advice)).toEqual(['k0s']);
  });
});
