/** Breaks the control plane, and runs the printed fix as an operator would. */
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { lab } from './cluster';
import { plumblineOn } from '@/tests/lab/hosts-lab';
import { plumbline } from '@/tests/lab/cli';

const PATIENTLY = { timeout: 200_000, interval: 1000 };
const SLOW = 600_000;
const PKI = '/etc/kubernetes/pki/etcd';
const ETCDCTL = `/opt/etcdctl --cacert ${PKI}/ca.crt --cert ${PKI}/peer.crt --key ${PKI}/peer.key`;

const asRoot = (script: string) => lab.on('cp1', 'sh', '-ec', script);
const asOperator = (script: string, host = 'cp1') => lab.lab('shell', host, script);
const create = (name: string) => lab.kubectl('create', 'configmap', name, '--from-literal=kept=yes');

/** Runs a script while etcd is stopped. The API server goes first, since it is slow to exit without etcd. */
const whileStopped = (script: string) =>
  asRoot(`cd /etc/kubernetes; mkdir held
    for program in kube-apiserver etcd; do
      mv manifests/$program.yaml held
      while pgrep -x $program >/dev/null; do sleep 0.2; done
    done
    ${script}
    mv held/* manifests; rmdir held`);

const diagnose = async (...args: string[]) =>
  JSON.parse((await plumblineOn(lab, ['diagnose', '--format=json', ...args])).stdout).findings;

async function hostReport() {
  const file = path.join(lab.dir, 'cp1.txt');
  const script = path.join(lab.dir, 'collector.sh');
  writeFileSync(script, (await plumbline(['collector'])).stdout);
  writeFileSync(file, await lab.on('cp1', 'sh', script));
  return file;
}

const untilFound = (check: string, blamed: string, evidence: () => Promise<string[]>) =>
  vi.waitFor(async () => {
    const finding = (await diagnose(...(await evidence()))).find((each) => each.check === check);
    expect(finding, finding?.title ?? check).toMatchObject({ nodes: [blamed], causedBy: null });
    return finding;
  }, PATIENTLY);

async function followAsPrinted(steps, { confirm }, snapshot = '') {
  for (const { command, on } of steps) await asOperator(command.replace('SNAPSHOT', snapshot), on);
  await vi.waitFor(() => asOperator(confirm.command, confirm.on), PATIENTLY);
}

/** The object from before is there, and the cluster takes writes. */
async function expectWhole(witness: string) {
  await vi.waitFor(() => create(witness), PATIENTLY);
  expect(await lab.kubectl('get', 'configmap', 'before', '-o=jsonpath={.data.kept}')).toBe('yes');
}

describe('the printed recovery of a real kubeadm cluster', () => {
  beforeAll(async () => {
    // kubeadm leaves no etcdctl on a host.
    await asRoot('mv /usr/bin/etcdctl /opt/');
    await vi.waitFor(() => create('before'), PATIENTLY);
  });

  it('frees a full etcd, after a snapshot that can be read', { timeout: SLOW }, async () => {
    await whileStopped(
      String.raw`sed -i 's/^    - etcd$/&\n    - --quota-backend-bytes=33554432/' held/etcd.yaml`,
    );
    await expectWhole('with-quota');
    await asRoot(`while head -c 1000000 /dev/zero | ${ETCDCTL} put filler; do :; done`);
    await expect(create('refused')).rejects.toThrow('database space exceeded');

    const { fix } = await untilFound('etcd-nospace', 'cp1', async () => [
      `--kubeconfig=${lab.kubeconfig}`,
      ...lab.etcdFlags,
    ]);
    const advice = fix.steps.filter(({ command }) => !command);
    expect(advice).toMatchObject([{ text: expect.stringMatching(/^If it is still nearly full/) }]);
    await followAsPrinted(
      fix.steps.filter(({ command }) => command),
      fix,
    );
    await expectWhole('after-full');
    expect(await asRoot('/opt/etcdctl snapshot status /var/lib/etcd-snapshot-*.db')).toMatch(/ MB\n$/);
  });

  it('restores a corrupt member from a snapshot', { timeout: SLOW }, async () => {
    await asRoot(`${ETCDCTL} snapshot save /var/backups/good.db`);
    await create('too-late');
    await whileStopped('dd if=/dev/urandom of=/var/lib/etcd/member/snap/db bs=4096 count=4 conv=notrunc');

    const { fix } = await untilFound('etcd-data-corrupt', 'cp1', async () => [await hostReport()]);
    // One host's report does not show that there is no other member.
    expect(fix.steps[0].text).toMatch(/^If etcd has other members, go no further/);
    await followAsPrinted(fix.steps.slice(1), fix, '/var/backups/good.db');
    await expectWhole('after-restore');
    await expect(lab.kubectl('get', 'configmap', 'too-late')).rejects.toThrow('NotFound');
  });

  it(
    'renews expired certificates, and keeps the other contexts of the operator',
    { timeout: SLOW },
    async () => {
      await asOperator('kubectl config set-context elsewhere --cluster=elsewhere');
      await whileStopped(`sed 's/^kind: ClusterConfiguration$/&\\ncertificateValidityPeriod: 1s/' /etc/kubeadm.yaml >/etc/brief.yaml
      kubeadm certs renew all --config /etc/brief.yaml`);

      const { fix } = await untilFound('control-plane-certs-expired', 'cp1', async () => [
        await hostReport(),
      ]);
      await followAsPrinted(fix.steps, fix);
      await expectWhole('after-renewal');
      expect(await asOperator(`${fix.steps.at(-1).command} && kubectl get configmap before`)).toContain(
        'before',
      );
      expect(await asOperator('kubectl config get-contexts -o name')).toContain('elsewhere');
    },
  );

  it('carries on with one master when the other is gone for good', { timeout: SLOW }, async () => {
    await lab.lab('add-host', 'cp2');
    await lab.lab('join', 'cp2', '--control-plane');
    await lab.lab('kill', 'cp2');

    const { fix } = await untilFound('etcd-quorum-lost', 'cp2', async () => [
      await hostReport(),
      ...lab.etcdFlags,
    ]);
    await followAsPrinted(
      fix.steps.filter(({ on }) => on !== 'cp2'),
      fix,
    );
    await expectWhole('after-quorum');
    expect(await asRoot(`${ETCDCTL} member list`)).toMatch(/^\w+, started, cp1, .*\n$/);
    expect(await lab.kubectl('get', 'nodes', '-o=name')).not.toContain('cp2');
    expect(await asRoot('cat /etc/kubernetes/manifests/etcd.yaml')).not.toContain('force-new-cluster');
  });
});
