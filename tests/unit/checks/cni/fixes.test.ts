import { expect, test } from 'vitest';
import { commandsOf } from '@/tests/support/diagnose';
import { FLANNEL, kubectl, on, podCidrs, reportOf, sandboxFailed } from './pastes';

const stepsOf = (parts) => JSON.stringify(reportOf(parts).findings[0].fix.steps);

test('makes every node give up a podCIDR that is the whole of the range', () => {
  const drained = (cidr) => stepsOf([FLANNEL, podCidrs(`n1 ${cidr}`, `n2 ${cidr}`)]).match(/\bn\d\b/g);
  expect(new Set(drained('10.244.0.0/16'))).toEqual(new Set(['n1', 'n2']));
  expect(new Set(drained('10.244.1.0/24'))).toEqual(new Set(['n2']));
});

test.each([
  ['v1.19.4', '--delete-local-data'],
  ['v1.20.0', '--delete-emptydir-data'],
])('drains a node of %s with %s, and says what is lost', (version, flag) => {
  const steps = stepsOf([
    FLANNEL,
    kubectl(
      'get nodes',
      'NAME   STATUS   ROLES    AGE   VERSION',
      `n2     Ready    <none>   3d    ${version}`,
    ),
    podCidrs('n1 10.244.1.0/24', 'n2 10.244.1.0/24'),
  ]);
  expect(steps).toContain(flag);
  expect(steps).toContain('emptyDir volumes is lost');
});

test("moves flannel's Network with the pod range, though its ConfigMap was not shown", () => {
  const flags = on(
    'm1',
    'grep -h -e cidr -e ip-range /etc/kubernetes/manifests/kube-controller-manager.yaml',
    '    - --cluster-cidr=10.96.0.0/16',
    '    - --service-cluster-ip-range=10.96.0.0/12',
  );
  const kubeadm = on('m1', 'ls /var/lib/kubelet/kubeadm-flags.env', '/var/lib/kubelet/kubeadm-flags.env');
  expect(commandsOf(reportOf([FLANNEL, flags, kubeadm]), 'pod-cidr-overlaps-service-cidr')).toContain(
    'edit configmap kube-flannel-cfg',
  );
});

test('takes flannel for a pod, not a service, where nothing shows which it is', () => {
  const failure = sandboxFailed('n1', 'open /run/flannel/subnet.env: no such file or directory');
  expect(stepsOf([failure])).toContain('spec.nodeName=n1');
  expect(stepsOf([failure])).not.toContain('flanneld');
});

test('gives kubectl a placeholder for a host that has no name', () => {
  const steps = stepsOf([
    'E0612 13:49:09.248001 1 cni.go:1] open /run/flannel/subnet.env: no such file or directory',
  ]);
  expect(steps).toContain('spec.nodeName=NODE');
});

test('does not guess the encapsulation of a Calico pool', () => {
  const pools = on(
    'm1',
    'calicoctl get ippool',
    'NAME   CIDR             SELECTOR',
    'main   172.168.0.0/16   all()',
  );
  expect(stepsOf([pools])).toContain('with the ipipMode and vxlanMode of the one that you have');
  expect(stepsOf([pools])).not.toContain('Never');
});
