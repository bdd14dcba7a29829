import { describe, expect, it } from 'vitest';
import { diagnosePaste } from '@/tests/support/paste';
import { join, JOINED, journal, on } from './pastes';

describe.each([
  [
    'leftovers-of-earlier-install',
    join(
      '',
      '\t[ERROR FileAvailable--etc-kubernetes-kubelet.conf]: /etc/kubernetes/kubelet.conf already exists',
    ),
    on('fir', 'kubeadm reset -f', '[reset] Deleting files: [/etc/kubernetes/kubelet.conf]'),
  ],
  [
    'proxy-intercepts-api-traffic',
    on('fir', 'kubectl get nodes', 'Unable to connect to the server: Service Unavailable'),
    JOINED,
  ],
  [
    'k3s-server-config-mismatch',
    journal('fir', 'k3s', 'critical configuration mismatched: cluster-cidr'),
    journal('fir', 'k3s', 'k3s is up and running'),
  ],
])('%s', (id, fault, recovery) => {
  const certaintyIn = (...texts: string[]) =>
    diagnosePaste(...texts).findings.find(({ check }) => check === id)?.certainty;

  it('is certain without a recovery', () => expect(certaintyIn(fault)).toBe('certain'));

  it('is over after one', () => expect(certaintyIn(fault + recovery)).toBeUndefined());

  it('is only likely beside one whose order is unknown', () =>
    expect(certaintyIn(fault, recovery)).toBe('likely'));
});
