import { describe, expect, it } from 'vitest';
import { alarms, reportOn } from '@/tests/support/diagnose';
import { adviceOf, installersIn } from '@/tests/support/installers';
import { node, object } from '@/tests/support/objects';
import { diagnosePaste } from '@/tests/support/paste';
import { typed } from '@/tests/unit/checks/nodes/lines';

const UNIT = 'snap.microk8s.daemon-kubelite';
const RUNNING = typed(
  'ps -ef',
  'UID PID PPID C STIME TTY TIME CMD\nroot 701 1 2 09:00 ? 00:01:02 /snap/microk8s/7394/kubelite --kubelet-args-file=/var/snap/microk8s/7394/args/kubelet --start-control-plane=true',
);
const status = (state) =>
  typed(
    `systemctl status ${UNIT}`,
    `● ${UNIT}.service - Service for snap application microk8s.daemon-kubelite\n     Loaded: loaded (/etc/systemd/system/${UNIT}.service; enabled; preset: enabled)\n     Active: ${state}`,
  );

function labelled(name, ip, role) {
  const made = node({ name, ip, podCidrs: [] });
  Object.assign(made.metadata.labels, {
    'microk8s.io/cluster': 'true',
    [`node.kubernetes.io/microk8s-${role}`]: `microk8s-${role}`,
  });
  return made;
}

describe('MicroK8s is recognised', () => {
  it('from its Nodes, whose masters lack the usual label', () => {
    const report = reportOn([
      labelled('oak', '192.0.2.5', 'controlplane'),
      labelled('elm', '192.0.2.6', 'worker'),
    ]);
    expect(report.cluster.installer).toBe('microk8s');
    expect(Object.fromEntries(report.nodes.map(({ name, roles }) => [name, roles]))).toEqual({
      oak: ['control-plane'],
      elm: ['worker'],
    });
  });

  it.each([
    ['from a process', RUNNING],
    ['from a unit', status('active (running)')],
  ])('%s', (_, paste) => expect(diagnosePaste(paste).cluster.installer).toBe('microk8s'));
});

it('takes kubelite for the kubelet', () => {
  expect(alarms(diagnosePaste([RUNNING, status('active (running)')].join('\n')))).toEqual([]);
});

describe("MicroK8s gets its own commands, and no other installer's", () => {
  const pasted = (...parts) => diagnosePaste(parts.join('\n'));
  const refused = (why) =>
    pasted(
      RUNNING,
      typed(
        'microk8s kubectl get nodes',
        `Unable to connect to the server: tls: failed to verify certificate: x509: ${why}`,
      ),
    );
  const pool = object('crd.projectcalico.org/v1', 'IPPool', 'default-ipv4-ippool', {
    spec: { cidr: '10.1.0.0/16', vxlanMode: 'Always', natOutgoing: true },
  });

  it.each([
    ['kubelet-not-running', `sudo systemctl restart ${UNIT}`, () => pasted(status('inactive (dead)'))],
    [
      'control-plane-certs-expired',
      'sudo microk8s refresh-certs -e server.crt',
      () =>
        refused(
          'certificate has expired or is not yet valid: current time 2024-03-02T10:00:00Z is after 2024-02-01T09:00:00Z',
        ),
    ],
    [
      'apiserver-cert-missing-san',
      'csr.conf.template',
      () => refused('certificate is valid for 127.0.0.1, 10.152.183.1, 192.0.2.5, not 192.0.2.7'),
    ],
    [
      'pod-cidr-overlaps-host-network',
      'args/cni-network/cni.yaml',
      () => reportOn([labelled('oak', '10.1.0.5', 'controlplane'), pool]),
    ],
  ])('%s', (check, own, report) => {
    const advice = adviceOf(report(), check);
    expect(advice).toContain(own);
    expect(installersIn(advice)).toEqual(['microk8s']);
  });
});
