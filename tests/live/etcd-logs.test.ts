import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, makeAuthority } from '@/tests/lab/etcd-lab';
import { freePorts, run } from '@/tests/lab/lab';
import { diagnosePaste } from '@/tests/support/paste';

type Flags = Record<string, string>;

/** Members on loopback that are meant to fail, and what each of them prints. */
async function workbench(logger: string) {
  const dir = await mkdtemp(path.join(tmpdir(), 'plumbline-etcd-'));
  const port = await freePorts(6);
  const client = (n: number) => `http://127.0.0.1:${port + n - 1}`;
  const peer = (n: number, scheme = 'http') => `${scheme}://127.0.0.1:${port + n + 2}`;
  const stops: (() => Promise<void>)[] = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await rm(dir, { recursive: true });
  });

  function start(n: number, changes: Flags = {}, size = 1) {
    const flags = {
      logger,
      name: `m${n}`,
      'data-dir': path.join(dir, `m${n}`),
      'listen-client-urls': client(n),
      'advertise-client-urls': client(n),
      'listen-peer-urls': peer(n),
      'initial-advertise-peer-urls': peer(n),
      'initial-cluster': Array.from({ length: size }, (_, i) => `m${i + 1}=${peer(i + 1)}`).join(),
      ...changes,
    };
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn('etcd', args, { stdio: ['ignore', 'ignore', 'pipe'] });
    let printed = '';
    child.stderr.on('data', (chunk) => (printed += chunk));
    const stop = async () => void (child.kill('SIGKILL') && (await once(child, 'exit')));
    stops.push(stop);
    return {
      stop,
      log: () => `root@m${n}:~# journalctl -u etcd -o cat\n${printed}`,
      unit: `root@m${n}:~# systemctl cat etcd\n[Service]\nExecStart=/usr/bin/etcd ${args.join(' ')}\n`,
      serving: () => eventually(async () => expect(printed).toMatch(/ready to serve|published local/)),
    };
  }
  const etcdctl = (...args: string[]) =>
    run('etcdctl', [`--endpoints=${client(1)}`, ...args], { env: { ETCDCTL_API: '3' } });
  return { dir, peer, start, etcdctl };
}

const firstIn = (paste: string) =>
  diagnosePaste(paste).findings.map(({ check, nodes }) => [check, ...nodes].join(' '))[0];
const shows = (paste: () => string, finding: unknown) =>
  eventually(async () => expect(firstIn(paste())).toEqual(finding));

describe.each(['capnslog', 'zap'])('a real member that logs with %s', (logger) => {
  test('is missing from its initial-cluster, by name and by URL', async () => {
    const { start, peer } = await workbench(logger);
    for (const list of [`other=${peer(1)}`, `m1=${peer(2)}`]) {
      const member = start(1, { 'initial-cluster': list });
      expect(firstIn(member.unit)).toBe('etcd-initial-cluster-mismatch m1');
      await shows(member.log, 'etcd-initial-cluster-mismatch m1');
      await member.stop();
    }
  });

  test('is healthy, then full, then damaged', async () => {
    const { start, etcdctl, dir } = await workbench(logger);
    const member = start(1, { 'quota-backend-bytes': '100000' });
    await member.serving();
    expect(firstIn(member.unit + member.log())).toBeUndefined();
    await expect(etcdctl('put', 'key', 'x'.repeat(100_000))).rejects.toThrow();
    await shows(member.log, 'etcd-nospace m1');
    await member.stop();
    const database = await open(path.join(dir, 'm1/member/snap/db'), 'r+');
    await database.write(Buffer.alloc(24_576, 0xab), 0, 24_576, 8192);
    await database.close();
    await shows(start(1).log, 'etcd-data-corrupt m1');
  });

  test('founds a cluster of its own', async () => {
    const { start } = await workbench(logger);
    const [odd] = [start(3, { 'initial-cluster-token': 'other' }, 3), start(1, {}, 3), start(2, {}, 3)];
    await shows(odd.log, 'etcd-cluster-id-mismatch m3');
  });

  test('has lost both of its peers', async () => {
    const { start } = await workbench(logger);
    await shows(start(1, {}, 3).log, expect.stringMatching(/^etcd-quorum-lost/));
  });

  test('listens with TLS where it is called without', async () => {
    const { start, peer, dir } = await workbench(logger);
    const { certFile, keyFile } = await (await makeAuthority(dir, 'ca')).issue('peer');
    const tls = {
      'listen-peer-urls': peer(1, 'https'),
      'peer-cert-file': certFile,
      'peer-key-file': keyFile,
    };
    const member = start(1, tls, 2);
    expect(firstIn(member.unit)).toBe('etcd-peer-scheme-mismatch m1');
    // Only the JSON log names the peer listener.
    if (logger === 'zap') await shows(member.log, 'etcd-peer-scheme-mismatch m1');
  });
});
