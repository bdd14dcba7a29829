import { describe, expect, it } from 'vitest';
import { renderText } from '@/lib/report/text';
import { diagnose } from '@/tests/support/diagnose';
import { loseCniConfig } from '@/tests/support/faults';
import { diagnosePaste, factsIn } from '@/tests/support/paste';

const SYMPTOM = 'This is a symptom';

function inCommon(broken: number[], change, shape = {}) {
  const { findings } = diagnose((cluster) => {
    for (const index of broken) {
      loseCniConfig(cluster.node(`worker-${index}`));
      change(cluster.node(`worker-${index}`), index);
    }
  }, shape);
  expect(findings[0].nodes).toHaveLength(broken.length);
  return findings[0].inCommon;
}

describe('a finding on several nodes', () => {
  it.each([
    ['run kernel 6.8.0-99', (node) => (node.status.nodeInfo.kernelVersion = '6.8.0-99')],
    ['run kubelet v1.33.9', (node) => (node.status.nodeInfo.kubeletVersion = 'v1.33.9')],
    ['are in zone rack-9', (node) => (node.metadata.labels['topology.kubernetes.io/zone'] = 'rack-9')],
    [
      'have addresses in 192.168.70.0/24',
      (node, index) => (node.status.addresses[0].address = `192.168.70.${index}`),
    ],
    [
      'joined from 2026-02-27 08:02 UTC on',
      (node, index) => (node.metadata.creationTimestamp = `2026-02-27T08:0${index}:00Z`),
    ],
  ])('says that they alone %s', (phrase, change) => {
    expect(inCommon([2, 4], change, { zones: ['a'] })).toBe(`Unlike the other 3 workers, these 2 ${phrase}.`);
  });

  it('says nothing of what a healthy node shares, or only some of them have', () => {
    expect(inCommon([1, 3], () => {}, { zones: ['a', 'b'] })).toBeUndefined();
    expect(
      inCommon([1, 3], (node, index) => (node.status.nodeInfo.kernelVersion = `6.8.${index}`)),
    ).toBeUndefined();
  });

  it('says nothing of a value that is unknown for the others', () => {
    expect(
      inCommon([1, 3], (node) => (node.metadata.labels['topology.kubernetes.io/zone'] = 'b')),
    ).toBeUndefined();
  });
});

describe('a symptom', () => {
  const NODES =
    '$ kubectl get nodes\nNAME STATUS ROLES AGE VERSION\noak Ready control-plane 9d v1.31.2\nelm NotReady <none> 9d v1.31.2\n';

  it('says that its cause is unknown, and what to run', () => {
    const text = renderText(diagnosePaste(NODES));
    expect(text).toContain(SYMPTOM);
    expect(text).toMatch(/What to run next[^]*plumbline collect elm/);
  });

  it('does not once the cause is found', () => {
    const stopped = 'ops@elm:~$ systemctl is-active kubelet\ninactive';
    expect(renderText(diagnosePaste(NODES + stopped))).not.toContain(SYMPTOM);
  });
});

describe('a log with no prompt or prefix', () => {
  const log = (node: string) =>
    `I0310 09:00:01.120394 1 main.go:229] Created subnet manager: Kubernetes Subnet Manager - ${node}\n`;
  const hostsOf = (text: string) => factsIn(text, 'event').map(({ on }) => on);

  it('belongs to the node that it names', () => {
    expect(hostsOf(`$ kubectl logs kube-flannel-ds-x7k2p\n${log('elm')}`)).toEqual(['elm']);
  });

  it('is cut where it names another node', () => {
    expect(hostsOf(log('elm') + log('oak'))).toEqual(['elm', 'oak']);
  });
});
