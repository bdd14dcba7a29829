import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { vi } from 'vitest';
import { freePorts, run } from './lab';

export type EtcdLab = Awaited<ReturnType<typeof startEtcdLab>>;
type Flags = Record<string, string | undefined>;

const MOST_MEMBERS = 5;
const NEW_KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];

export const eventually = <T>(attempt: () => Promise<T>) =>
  vi.waitFor(attempt, { timeout: 40_000, interval: 250 });

/** A CA in `dir`, and a way to issue from it. */
export async function makeAuthority(dir: string, name: string) {
  const files = (base: string) => ({
    certFile: path.join(dir, `${base}.crt`),
    keyFile: path.join(dir, `${base}.key`),
  });
  const ca = files(name);
  await run('openssl', [
    'req',
    '-x509',
    ...NEW_KEY,
    '-subj',
    `/CN=${name}`,
    '-keyout',
    ca.keyFile,
    '-out',
    ca.certFile,
  ]);
  async function issue(commonName: string, { names = 'IP:127.0.0.1,DNS:localhost', days = 30 } = {}) {
    const issued = files(commonName);
    const subject = ['-subj', `/CN=${commonName}`, '-addext', `subjectAltName=${names}`];
    const input = await run('openssl', ['req', ...NEW_KEY, ...subject, '-keyout', issued.keyFile]);
    const signer = [
      '-CA',
      ca.certFile,
      '-CAkey',
      ca.keyFile,
      '-days',
      String(days),
      '-copy_extensions',
      'copy',
    ];
    await run('openssl', ['x509', '-req', ...signer, '-out', issued.certFile], { input });
    return issued;
  }
  return { caFile: ca.certFile, issue };
}

/** etcd alone, on loopback: members m1, m2 and so on, with mutual TLS unless told otherwise. */
export async function startEtcdLab({ size = 1, tls = true, flags = {} as Flags } = {}) {
  const dir = await mkdtemp(path.join(tmpdir(), 'plumbline-etcd-'));
  const port = await freePorts(2 * MOST_MEMBERS);
  const { caFile, issue } = await makeAuthority(dir, 'ca');
  const [server, client] = [await issue('server'), await issue('root')];
  const scheme = tls ? 'https' : 'http';
  const clientUrl = (n: number) => `${scheme}://127.0.0.1:${port + n - 1}`;
  const peerUrl = (n: number) => `${scheme}://127.0.0.1:${port + MOST_MEMBERS + n - 1}`;
  const upTo = (last: number) => Array.from({ length: last }, (_, i) => i + 1);
  const running = new Map<number, ChildProcess>();

  const secure = (side: string) => ({
    [`${side}client-cert-auth`]: 'true',
    [`${side}trusted-ca-file`]: caFile,
    [`${side}cert-file`]: server.certFile,
    [`${side}key-file`]: server.keyFile,
  });
  const settings = (n: number): Flags => ({
    name: `m${n}`,
    'data-dir': path.join(dir, `m${n}`),
    'listen-client-urls': clientUrl(n),
    'advertise-client-urls': clientUrl(n),
    'listen-peer-urls': peerUrl(n),
    'initial-advertise-peer-urls': peerUrl(n),
    'initial-cluster': upTo(Math.max(size, n))
      .map((i) => `m${i}=${peerUrl(i)}`)
      .join(),
    'initial-cluster-state': n > size ? 'existing' : 'new',
    ...(tls && { ...secure(''), ...secure('peer-') }),
    ...flags,
  });

  const launch = (n: number, args: string[]) => void running.set(n, spawn('etcd', args, { stdio: 'ignore' }));
  function start(n: number, changes: Flags = {}) {
    const set = Object.entries({ ...settings(n), ...changes }).filter(([, value]) => value !== undefined);
    launch(
      n,
      set.map(([flag, value]) => `--${flag}=${value}`),
    );
  }
  async function stop(n: number) {
    const member = running.get(n);
    if (member?.kill('SIGKILL')) await once(member, 'exit');
  }
  async function down() {
    await Promise.all([...running.keys()].map(stop));
    await rm(dir, { recursive: true });
  }

  const endpoints = upTo(size).map(clientUrl);
  const env = {
    ETCDCTL_API: '3',
    ...(tls && { ETCDCTL_CACERT: caFile, ETCDCTL_CERT: client.certFile, ETCDCTL_KEY: client.keyFile }),
  };
  const etcdctl = (...args: string[]) =>
    run('etcdctl', [`--endpoints=${endpoints.join()}`, ...args], { env });
  const healthy = () => eventually(() => etcdctl('endpoint', 'health'));
  const v2Tls = tls
    ? ['--ca-file', caFile, '--cert-file', client.certFile, '--key-file', client.keyFile]
    : [];

  for (const n of upTo(size)) start(n);
  await healthy().catch(async (error) => {
    await down();
    throw error;
  });
  return {
    target: { endpoints, ...(tls && { caFile, ...client }) },
    dir,
    env,
    clientUrl,
    peerUrl,
    issue,
    etcdctl,
    etcdctlV2: (...args: string[]) =>
      run('etcdctl', [`--endpoints=${endpoints.join()}`, ...v2Tls, ...args], { env: { ETCDCTL_API: '2' } }),
    /** etcd refuses new members until its present ones have been connected for a while. */
    addMember: (n: number, ...args: string[]) =>
      eventually(() => etcdctl('member', 'add', `m${n}`, `--peer-urls=${peerUrl(n)}`, ...args)),
    healthy,
    start,
    /** Started from a file, etcd 3.4 has its JSON gateway off. */
    async startFromFile(n: number) {
      const file = path.join(dir, `m${n}.yaml`);
      await writeFile(file, JSON.stringify({ ...settings(n), 'enable-grpc-gateway': false }));
      launch(n, ['--config-file', file]);
    },
    stop,
    down,
  };
}
