import { expect, test } from 'vitest';
import { analyse } from '@/lib/report/analyse';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { mapStrings } from '@/lib/util/strings';
import { observed } from '@/tests/support/diagnose';
import { NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';

const WORDS = [
  'backup',
  'payments',
  'storage',
  'orders',
  'database',
  'accounts',
  'search',
  'cache',
  'storage2',
];

function valuesIn(evidence): string {
  const values: string[] = [];
  mapStrings(evidence, (text) => String(values.push(text)));
  return values.join('\n');
}

test.each(WORDS)('a host called "%s" is hidden wherever it stands, and is still blamed', (host) => {
  const hidden = pseudonymise(
    evidenceOf(`$ kubectl get nodes
NAME       STATUS     ROLES           AGE   VERSION
larch      Ready      control-plane   88d   v1.31.1
${host.padEnd(10)} NotReady   <none>          88d   v1.31.1
root@${host}:~# journalctl -u kubelet
Mar 10 09:00:01 ${host} kubelet[4]: failed to run Kubelet: running with swap on is not supported, please disable swap`),
    'a key',
  );
  const { findings, nodes } = analyse(hidden, { now: new Date(NOW) });
  expect(valuesIn(hidden)).not.toContain(host);
  expect(nodes).toHaveLength(2);
  expect(findings[0]).toMatchObject({ check: 'swap-enabled', nodes: [nodes[1].name] });
});

test.each(WORDS)('"%s" is hidden in the name of a pod and of a namespace, in quotes too', (word) => {
  const pod = { name: `${word}-0`, namespace: word };
  const quote = { program: 'etcd', lines: [`cannot start pod "${word}/${word}-0" now`] };
  const hidden = pseudonymise(
    { sources: [], observations: [observed('pod', pod), observed('logTail', quote)] },
    'a key',
  );
  const [[{ name, namespace }], [{ lines }]] = hidden.observations.map(({ facts }) => facts);
  expect(valuesIn(hidden)).not.toContain(word);
  expect(lines).toEqual([`cannot start pod "${namespace}/${name}" now`]);
});

test("Kubernetes' own names stay, and so does a field that a machine is called after", () => {
  const pods = ['kube-controller-manager-master', 'calico-node', 'weave-net', 'kube-router', 'coredns'].map(
    (name) => ({ name, namespace: 'kube-system', node: 'master' }),
  );
  const observations = [observed('pod', ...pods), observed('pod', { name: 'restarts', restarts: 1 })];
  expect(pseudonymise({ sources: [], observations }, 'a key').observations).toMatchObject([
    { facts: pods },
    { facts: [{ name: expect.not.stringContaining('restarts'), restarts: 1 }] },
  ]);
});
