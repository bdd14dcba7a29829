import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withSighting } from '@/lib/join/sighted';
import { hasJoined, stagesOf } from '@/lib/join/stages';
import { readJoinSetup, sightJoin } from '@/lib/sources/kubernetes/join';
import { createToken, deleteToken } from '@/lib/sources/kubernetes/join-token';
import { readCluster } from '@/lib/sources/read-cluster';
import { buildTopology } from '@/lib/topology/topology';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { labAdmin, labCluster, scratchFolder, targetFor } from '@/tests/lab/kubeconfigs';
import { freePorts, LAB_BIN, run } from '@/tests/lab/lab';
import { seed } from '@/tests/lab/seed';
import { blockIn } from '@/tests/support/docs';
import { configMap, node, pod } from '@/tests/support/objects';

const SECRET = '0123456789abcdef';
const PATIENT = { timeout: 30_000 };
const PLUMBLINE = 'system:serviceaccount:kube-system:plumbline';

let lab: ApiLab;

beforeAll(async () => {
  lab = await startApiLab({ members: 3 });
  await lab.kubectl(['apply', '-f', '-'], blockIn('connecting.md', 'kind: ClusterRole'));
  await lab.kubectl(['create', 'clusterrole', 'plain', '--verb=list', '--resource=nodes,pods']);
  await lab.kubectl(['create', 'clusterrolebinding', 'plain', '--clusterrole=plain', '--user=plain']);
  await bind('kubeadm:kubelet-bootstrap', 'system:node-bootstrapper');
});
afterAll(() => lab?.down());

const bind = (name: string, role: string) =>
  lab.kubectl([
    'create',
    'clusterrolebinding',
    name,
    `--clusterrole=${role}`,
    '--group=system:bootstrappers:kubeadm:default-node-token',
  ]);
const clusterOf = (kubernetes) => ({ name: 'lab', kubernetes, expectedHosts: [], eager: true });
const as = (user?: string) => clusterOf(targetFor(labCluster(lab), { ...labAdmin(lab), as: user }));
const worker = (name: string) =>
  ({ name, address: '192.168.56.40', role: 'worker', method: 'kubeadm', replaces: null }) as const;
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();
const token = (id: string, seconds = 600) => ({
  value: `${id}.${SECRET}`,
  expiresAt: inSeconds(seconds),
  description: 'A test',
});
const sight = (name: string, since: string, target = as(PLUMBLINE)) =>
  sightJoin(target, { newcomer: worker(name), since });
const signed = async (target = as(PLUMBLINE)) =>
  (await sight('any', inSeconds(0), target)).sighting.signedTokens;

async function infoWith(ca: string) {
  const cluster = { server: 'https://[fd00::1]:6443', 'certificate-authority-data': btoa(ca) };
  const data = { kubeconfig: JSON.stringify({ clusters: [{ name: '', cluster }] }) };
  await lab.kubectl([
    '-n',
    'kube-public',
    'patch',
    'configmap',
    'cluster-info',
    '-p',
    JSON.stringify({ data }),
  ]);
  return readJoinSetup(as());
}

async function opensslHash(file: string) {
  const script = 'openssl x509 -pubkey -noout -in "$0" | openssl pkey -pubin -outform der | sha256sum';
  return `sha256:${(await run('sh', ['-c', script, file])).slice(0, 64)}`;
}

/** Asks for a node's certificate as a kubelet does: with the bootstrap token. */
async function requestCertificate(name: string, nodeName: string, tokenId: string) {
  const scratch = scratchFolder();
  const subject = `/O=system:nodes/CN=system:node:${nodeName}`;
  const key = [
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-nodes',
    '-keyout',
    `${scratch.folder}/key`,
  ];
  const pem = await run('openssl', ['req', '-new', ...key, '-subj', subject]);
  const spec = {
    request: btoa(pem),
    signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
    usages: ['digital signature', 'client auth'],
  };
  const request = {
    apiVersion: 'certificates.k8s.io/v1',
    kind: 'CertificateSigningRequest',
    metadata: { name },
    spec,
  };
  const [config] = targetFor(labCluster(lab), { token: `${tokenId}.${SECRET}` }, scratch).kubeconfigFiles;
  await lab.kubectl(
    ['--kubeconfig', config, 'create', '--validate=false', '-f', '-'],
    JSON.stringify(request),
  );
}

describe('a join token', () => {
  it('is made and deleted with the documented join role, and not without it', async () => {
    const refused = await createToken(as(PLUMBLINE), token('aaaaaa')).catch((error) => error.message);
    expect(refused).toMatch(/aaaaaa could not be made.*cannot create resource "secrets".*join role/);
    expect(refused).not.toContain(SECRET);
    await expect(deleteToken(as(PLUMBLINE), 'aaaaaa')).rejects.toThrow('join role');

    await lab.kubectl(['apply', '-f', '-'], blockIn('connecting.md', 'plumbline-join'));
    await expect.poll(() => createToken(as(PLUMBLINE), token('aaaaaa')), PATIENT).toBeUndefined();
    await expect.poll(signed, PATIENT).toContain('aaaaaa');
    const listed = await run(path.join(LAB_BIN, 'kubeadm'), [
      'token',
      'list',
      '--kubeconfig',
      lab.kubeconfig,
    ]);
    expect(listed).toMatch(
      /aaaaaa\.\S+ +\d+m .*authentication,signing +A test +system:bootstrappers:kubeadm:default-node-token/,
    );
    await expect(createToken(as(PLUMBLINE), token('aaaaaa'))).rejects.toThrow('already exists');

    await deleteToken(as(PLUMBLINE), 'aaaaaa');
    await expect.poll(signed, PATIENT).toEqual([]);
    await deleteToken(as(PLUMBLINE), 'aaaaaa');
  });

  it('loses its signature when it expires', async () => {
    await createToken(as(), token('bbbbbb', 8));
    await expect.poll(signed, PATIENT).toContain('bbbbbb');
    await expect.poll(signed, PATIENT).toEqual([]);
  });

  it('is refused when it is malformed', async () => {
    await expect(createToken(as(), token('UPPER!'))).rejects.toThrow('6 lower-case');
    await expect(deleteToken(as(), '')).rejects.toThrow('6 lower-case');
  });
});

describe('a sighting', () => {
  it("follows the node's own certificate request", async () => {
    const since = inSeconds(0);
    const request = async (from = since) => (await sight('w1', from)).sighting.request;
    await createToken(as(), token('cccccc'));
    await expect.poll(signed, PATIENT).toContain('cccccc');
    await requestCertificate('other', 'w10', 'cccccc');
    expect(await request()).toBeNull();

    await requestCertificate('own', 'w1', 'cccccc');
    expect(await request()).toMatchObject({ name: 'own', state: 'pending' });
    await lab.kubectl(['certificate', 'approve', 'own']);
    await expect.poll(request, PATIENT).toMatchObject({ name: 'own', state: 'issued' });
    expect(await request(inSeconds(2))).toBeNull();

    await lab.kubectl(['certificate', 'deny', 'other']);
    expect((await sight('w10', since)).sighting.request?.state).toBe('denied');
  });

  it('takes a join to its end for a reader without the extra rights', async () => {
    const [issuedAt, target] = [inSeconds(0), as('plain')];
    const cluster = await readCluster(target);
    await createToken(as(), token('dddddd'));
    await expect.poll(() => signed(target), PATIENT).toContain('dddddd');
    const stages = async () => {
      const { sighting, evidence } = await sight('w2', issuedAt, target);
      expect(sighting.request).toBeUndefined();
      const topology = buildTopology(withSighting(cluster, evidence, 'w2'));
      const ref = {
        id: 'dddddd',
        issuedAt,
        expiresAt: inSeconds(600),
        managed: true,
        state: 'signed',
      } as const;
      return stagesOf({
        newcomer: worker('w2'),
        topology,
        sighting,
        token: ref,
        issuedAt,
        ranAt: null,
        previous: [],
        findings: [],
      });
    };
    expect((await stages()).slice(0, 3).map(({ state }) => state)).toEqual(['done', 'waiting', 'waiting']);

    const nodes = ['w2', 'w3'].map((name, index) => node({ name, ip: `192.168.56.4${index}`, podCidrs: [] }));
    await seed(lab, [
      ...nodes,
      pod('default/own', 'w2', ['10.244.0.2']),
      pod('default/other', 'w3', ['10.244.1.2']),
    ]);
    await expect.poll(async () => hasJoined(await stages()), PATIENT).toBe(true);
    const { observations } = (await sight('w2', issuedAt, target)).evidence;
    const named = observations.flatMap((seen) =>
      seen.kind === 'node' || seen.kind === 'pod' ? seen.facts.map(({ name }) => name) : [],
    );
    expect(named).toEqual(['w2', 'own']);
  });

  it('reads etcd for a master only', async () => {
    const target = { ...as(), etcd: lab.etcd };
    const members = async (role) => {
      const { evidence } = await sightJoin(target, {
        newcomer: { ...worker('cp2'), role },
        since: inSeconds(0),
      });
      return evidence.observations.find(({ kind }) => kind === 'etcdMember')?.facts.length;
    };
    await expect.poll(() => members('control-plane'), PATIENT).toBe(3);
    expect(await members('worker')).toBeUndefined();
  });

  it('names why the API cannot be asked', async () => {
    const down = clusterOf(targetFor({ server: `https://127.0.0.1:${await freePorts(1)}` }, {}));
    expect((await sight('w1', inSeconds(0), down)).sighting.failure).toContain('refused the connection');
    expect(await readJoinSetup(down)).toEqual({
      unread: [expect.stringContaining('refused the connection')],
    });
    expect((await sight('w1', inSeconds(0), as('nobody'))).sighting.failure).toContain(
      'Reading nodes is forbidden',
    );
  });
});

describe("a join's setup", () => {
  it('has the endpoint and hash that kubeadm prints, read with the documented role', async () => {
    await seed(lab, [
      configMap('kube-system/kubelet-config', { kubelet: 'cgroupDriver: systemd\nfailSwapOn: false' }),
    ]);
    const printed = await run(path.join(LAB_BIN, 'kubeadm'), [
      'token',
      'create',
      '--print-join-command',
      '--kubeconfig',
      lab.kubeconfig,
    ]);
    const [, endpoint, hash] = /join (\S+) .*(sha256:\w+)/.exec(printed);
    expect(await readJoinSetup(as(PLUMBLINE))).toEqual({
      clusterInfo: { endpoint, caHashes: [hash], signedTokens: expect.any(Array), anonymous: true },
      missingBindings: ['kubeadm:node-autoapprove-bootstrap', 'kubeadm:get-nodes'],
      kubelet: { cgroupDriver: 'systemd', failSwapOn: false },
      unread: [],
    });
  });

  it('says what a reader without the extra rights could not see', async () => {
    expect(await readJoinSetup(as('plain'))).toEqual({
      clusterInfo: expect.objectContaining({ caHashes: [await opensslHash(lab.file('ca.crt'))] }),
      unread: [expect.stringContaining('clusterrolebindings is forbidden')],
    });
  });

  it('has a hash for each CA, and names a cluster-info that is closed, broken or missing', async () => {
    const rsa = path.join(scratchFolder().folder, 'rsa.crt');
    await run('openssl', [
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-subj',
      '/CN=ca',
      '-keyout',
      `${rsa}.key`,
      '-out',
      rsa,
    ]);
    const files = [lab.file('ca.crt'), rsa];
    expect(
      (await infoWith(files.map((file) => readFileSync(file, 'utf8')).join(''))).clusterInfo,
    ).toMatchObject({
      endpoint: '[fd00::1]:6443',
      caHashes: await Promise.all(files.map(opensslHash)),
    });

    await lab.kubectl(['-n', 'kube-public', 'delete', 'rolebinding', 'cluster-info']);
    await expect.poll(async () => (await readJoinSetup(as())).clusterInfo?.anonymous, PATIENT).toBe(false);
    expect(await signed(as('plain'))).toBeUndefined();
    expect((await infoWith('no certificate')).unread).toEqual([
      expect.stringContaining('holds no CA certificate'),
    ]);
    await lab.kubectl(['-n', 'kube-public', 'delete', 'configmap', 'cluster-info']);
    expect((await readJoinSetup(as())).clusterInfo).toBeNull();
  });
});
