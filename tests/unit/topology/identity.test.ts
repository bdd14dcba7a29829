import { describe, expect, it } from 'vitest';
import { analyse } from '@/lib/report/analyse';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { renamerFor } from '@/lib/server/host-naming';
import { diagnoseFiles, evidenceOfFiles } from '@/tests/support/cases';
import { diagnosePaste } from '@/tests/support/paste';

const nodes = (...rows: string[]) =>
  `$ kubectl get nodes\nNAME   STATUS   ROLES   AGE   VERSION\n${rows.map((row) => `${row}   5d   v1.30.0\n`).join('')}`;
const [CP1, W1, W2] = ['cp1   Ready   control-plane', 'w1   Ready   <none>', 'w2   Ready   <none>'];
const NO_FORWARDING = '$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0\n';
const FAILED_JOIN = `$ kubeadm join 10.0.0.1:6443 --token abcdef.0123456789abcdef
error execution phase preflight: couldn't validate the identity of the API Server: could not find a JWS signature in the cluster-info ConfigMap for token ID "abcdef"
`;
const DEAD_KUBELET = `$ systemctl status kubelet
● kubelet.service - kubelet: The Kubernetes Node Agent
     Loaded: loaded (/lib/systemd/system/kubelet.service; enabled; vendor preset: enabled)
     Active: failed (Result: exit-code) since Mon 2026-06-01 10:00:00 UTC; 5s ago
`;
const addressOf = (ip: string) => `$ ip -o addr\n2: eth0    inet ${ip}/24 brd 10.0.0.255 scope global eth0\n`;

const filesOf = (files: Record<string, string>) =>
  Object.entries(files).map(([name, text]) => ({ name, text }));
const namesIn = (report) => report.nodes.map(({ name }) => name);
const drawn = async (files: Record<string, string>) => namesIn(await diagnoseFiles(filesOf(files)));

describe('a folder', () => {
  it('is no machine beside a whole list of Nodes, without proof', async () => {
    expect(await drawn({ 'nodes.txt': nodes(CP1), 'triage/a.txt': NO_FORWARDING })).toEqual(['cp1']);
  });

  it.each([
    ['a join', FAILED_JOIN],
    ['a prompt', `root@w3:~# ${NO_FORWARDING.slice(2)}`],
    ['an address', addressOf('10.0.0.3')],
    ['a dead kubelet', DEAD_KUBELET],
    [
      'the log of an etcd that no Node runs',
      '2024-06-12 08:20:14.169194 W | wal: sync duration of 3.41067165s, expected less than 1s\n',
    ],
  ])('is a machine when it holds %s', async (_, text) => {
    expect(await drawn({ 'nodes.txt': nodes(CP1), 'w3/a.txt': text })).toEqual(['cp1', 'w3']);
  });

  it.each(['site/w1/a.txt', 'home/ann/case/w1/net/a.txt', 'backup/2024/w1/etc/a.txt'])(
    'is matched against the Nodes at any depth of %s',
    async (path) => {
      const report = await diagnoseFiles(filesOf({ 'nodes.txt': nodes(CP1, W1, W2), [path]: NO_FORWARDING }));
      expect(namesIn(report)).toEqual(['cp1', 'w1', 'w2']);
      expect(report.findings).toMatchObject([{ nodes: ['w1'] }]);
    },
  );

  it('is parted when its subfolders show different hosts', async () => {
    const files = { 'site/cp1/ip.txt': addressOf('10.0.0.1'), 'site/w1/ip.txt': addressOf('10.0.0.2') };
    expect(await drawn(files)).toEqual(['cp1', 'w1']);
    expect(await drawn({ 'w1/a/ip.txt': addressOf('10.0.0.2'), 'w1/b/x.txt': NO_FORWARDING })).toEqual([
      'w1',
    ]);
  });

  it('is a machine once the operator says so', async () => {
    const evidence = await evidenceOfFiles(filesOf({ 'nodes.txt': nodes(CP1), 'w3/a.txt': NO_FORWARDING }));
    const rename = renamerFor(evidence, { machine: 'cp1', name: 'w3' });
    if (typeof rename !== 'function') throw new Error(rename.message);
    expect(namesIn(analyse(rename(evidence), { now: new Date() }))).toEqual(['cp1', 'w3']);
  });

  it('leaves no name under pseudonyms, and the same findings', async () => {
    const files = { 'nodes.txt': nodes(CP1, W1, W2), 'payroll/storage/w1/a.txt': NO_FORWARDING };
    const hidden = pseudonymise(await evidenceOfFiles(filesOf(files)), 'key');
    expect(JSON.stringify(hidden)).not.toMatch(/payroll|storage/);
    const report = analyse(hidden, { now: new Date() });
    expect(report.nodes).toHaveLength(3);
    expect(report.findings).toMatchObject([{ check: 'ip-forward-disabled' }]);
  });
});

describe('evidence that names no host', () => {
  it("is the only Node's, and a finding says that this is a guess", () => {
    const report = diagnosePaste(nodes(CP1), NO_FORWARDING);
    expect(report.nodes).toMatchObject([{ name: 'cp1', hostEvidence: { guessed: true } }]);
    expect(report.findings).toMatchObject([{ nodes: ['cp1'], certainty: 'likely' }]);
    expect(report.findings[0].settle?.text).toContain('taken to be from cp1');
  });

  it('is no guess once the output of hostname is added', () => {
    const report = diagnosePaste(nodes(CP1), NO_FORWARDING, '$ hostname\ncp1\n');
    expect(report.nodes[0].hostEvidence).toEqual({ time: null });
  });

  it('is one of several Nodes, and is not counted', () => {
    const report = diagnosePaste(nodes(CP1, W1), NO_FORWARDING);
    expect(report.nodes.at(1)).toMatchObject({ name: 'unnamed host', oneOf: ['cp1', 'w1'] });
    expect(report.verdict.text).toBe(report.findings[0].title);
  });

  it('is of the one Node that is not Ready, when its kubelet is down', () => {
    const report = diagnosePaste(nodes(CP1, W1, 'w2   NotReady   <none>'), DEAD_KUBELET);
    expect(report.findings[0]).toMatchObject({ check: 'kubelet-not-running', nodes: ['w2'] });
  });

  it.each([FAILED_JOIN, DEAD_KUBELET])("is not the only Node's when it cannot be a member", (text) => {
    const report = diagnosePaste(nodes(CP1), text);
    expect(report.nodes[0]).toMatchObject({ name: 'cp1', hostEvidence: null, badge: null });
  });

  it('is a further machine while it is trying to join', () => {
    const report = diagnosePaste(nodes(CP1), FAILED_JOIN);
    expect(namesIn(report)).toEqual(['cp1', 'unnamed host']);
    expect(report.nodes[1].oneOf).toBeUndefined();
  });

  it('is one of the Nodes whose addresses are not shown, when it has only an address', () => {
    const report = diagnosePaste(nodes(CP1, W1), `root@10.0.0.2:~# ${NO_FORWARDING.slice(2)}`);
    expect(report.nodes.find(({ name }) => name === '10.0.0.2')?.oneOf).toEqual(['cp1', 'w1']);
  });
});

it("makes no machine of a log's prefix alone", () => {
  const log = 'Jun 01 10:00:00 ubuntu kubelet[1]: I0601 10:00:00.000000 1 server.go:1] "Started kubelet"\n';
  expect(namesIn(diagnosePaste(log))).toEqual(['ubuntu']);
  expect(namesIn(diagnosePaste(nodes(CP1, W1), log))).toEqual(['cp1', 'w1']);
});
