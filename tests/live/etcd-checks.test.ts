import { rm } from 'node:fs/promises';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { FixStep } from '@/lib/knowledge/fix';
import { analyse } from '@/lib/report/analyse';
import type { Report } from '@/lib/report/report';
import { readEtcd } from '@/lib/sources/etcd/read-etcd';
import { eventually, startEtcdLab, type EtcdLab } from '@/tests/lab/etcd-lab';
import { run } from '@/tests/lab/lab';
import { alarms } from '@/tests/support/diagnose';

async function labOf(options: Parameters<typeof startEtcdLab>[0]) {
  const lab = await startEtcdLab(options);
  onTestFinished(lab.down);
  return lab;
}

const diagnose = async (lab: EtcdLab, endpoints = lab.target.endpoints) =>
  analyse(await readEtcd({ ...lab.target, endpoints }), { now: new Date() });

/** The report, once it raises exactly these alarms. */
const raising = (lab: EtcdLab, expected: unknown[], endpoints?: string[]) =>
  eventually(async () => {
    const report = await diagnose(lab, endpoints);
    expect(alarms(report)).toEqual(expected);
    return report;
  });

const fixOf = ({ findings }: Report) => findings[0]?.fix.steps ?? [];

/** Runs a fix's etcdctl commands as printed. Starting and stopping members is left to the lab. */
async function applyFix(lab: EtcdLab, steps: FixStep[]) {
  const commands = steps.flatMap(({ command }) => (command?.startsWith('env ') ? [command] : []));
  expect(commands).not.toEqual([]);
  // A backup is saved in the folder where it runs.
  for (const command of commands)
    await eventually(() => run('env', ['-C', lab.dir, 'sh', '-c', command], { env: lab.env }));
}

const states = ({ etcd }: Report) => etcd.members.map(({ state }) => state);
const wipe = (lab: EtcdLab, n: number) => rm(path.join(lab.dir, `m${n}`, 'member'), { recursive: true });

/** Follows a fix that replaces m3, and sees the finding clear. */
async function replaceThird(lab: EtcdLab, steps: FixStep[]) {
  await lab.stop(3);
  await wipe(lab, 3);
  await applyFix(lab, steps);
  lab.start(3, { 'initial-cluster-state': 'existing' });
  await lab.healthy();
  await raising(lab, []);
}

test('a stopped leader, then lost quorum, then recovery', async () => {
  const lab = await labOf({ size: 3 });
  const healthy = await raising(lab, []);
  expect(healthy.nodes.map(({ name, roles }) => `${name} ${roles}`)).toEqual([
    'm1 etcd',
    'm2 etcd',
    'm3 etcd',
  ]);
  expect(healthy.etcd.quorum).toEqual({ voters: 3, needed: 2, healthy: 3, held: true, survives: 1 });
  expect(healthy.etcd.suggested).toBeNull();

  const leader = healthy.etcd.members.findIndex((member) => member.leader) + 1;
  const other = leader === 1 ? 2 : 1;
  await lab.stop(leader);
  const oneDown = await raising(lab, [`error etcd-member-unreachable m${leader}`]);
  expect(oneDown.nodes.filter(({ badge }) => badge).map(({ name }) => name)).toEqual([`m${leader}`]);
  expect(oneDown.etcd.quorum).toMatchObject({ held: true, survives: 0 });

  const byName = lab.target.endpoints.map((url) => url.replace('127.0.0.1', 'localhost'));
  await raising(lab, [`error etcd-member-unreachable m${leader}`], byName);
  const undialled = await raising(lab, [], [lab.clientUrl(other)]);
  expect(states(undialled).toSorted()).toEqual(['healthy', 'unknown', 'unknown']);
  expect(undialled.etcd.suggested?.endpoints.toSorted()).toEqual(lab.target.endpoints);

  await lab.stop(other);
  const lost = await raising(lab, [`error etcd-quorum-lost ${[`m${leader}`, `m${other}`].sort().join(' ')}`]);
  expect(lost.findings[0]?.certainty).toBe('certain');
  await raising(lab, ['error etcd-quorum-lost'], [lab.clientUrl(6 - leader - other)]);

  lab.start(leader);
  lab.start(other);
  await lab.healthy();
  await raising(lab, []);
}, 120_000);

test('a learner that never starts is a warning, and one that runs is no voter', async () => {
  const lab = await labOf({});
  await lab.addMember(2, '--learner');
  const stuck = await raising(lab, [expect.stringMatching(/^warning etcd-unstarted-member etcd-/)]);
  await applyFix(lab, fixOf(stuck));
  await raising(lab, []);

  await lab.addMember(2, '--learner');
  lab.start(2);
  await eventually(async () => {
    const report = await diagnose(lab, [lab.clientUrl(2), lab.clientUrl(1)]);
    expect(report.sources[0]?.state).toBe('ok');
    expect(alarms(report)).toEqual([]);
    expect(report.etcd.members[1]).toMatchObject({ name: 'm2', learner: true, state: 'healthy' });
    expect(report.etcd.quorum).toMatchObject({ voters: 1, held: true });
  });
});

test('an unstarted second voter is the cause of lost quorum; started, it makes the count even', async () => {
  const lab = await labOf({});
  await lab.addMember(2);
  await raising(lab, [
    expect.stringMatching(/^error etcd-unstarted-member/),
    expect.stringMatching(/^ {2}error etcd-quorum-lost/),
  ]);
  lab.start(2);
  await raising(lab, ['warning etcd-even-member-count']);
});

test('a full database is cleared by the printed commands', async () => {
  const lab = await labOf({ flags: { 'quota-backend-bytes': String(2 * 1024 ** 2) } });
  const fill = async () => {
    for (;;) await lab.etcdctl('put', 'churn', 'x'.repeat(100_000));
  };
  await expect(fill()).rejects.toThrow(/database space exceeded/);
  const full = await raising(lab, ['error etcd-nospace m1']);
  expect(full.etcd.members[0]).toMatchObject({ alarms: ['NOSPACE'], quota: 2 * 1024 ** 2, state: 'healthy' });

  await applyFix(lab, fixOf(full));
  await raising(lab, []);
  expect(await lab.etcdctl('put', 'churn', 'x')).toContain('OK');
});

test('a member marked corrupt is replaced by the printed commands', async () => {
  const lab = await labOf({ size: 3, tls: false });
  const id = (await diagnose(lab)).etcd.members[2]?.id;
  await fetch(`${lab.clientUrl(1)}/v3/maintenance/alarm`, {
    method: 'POST',
    body: JSON.stringify({ action: 'ACTIVATE', alarm: 'CORRUPT', memberID: BigInt(`0x${id}`).toString() }),
  });
  const corrupt = await raising(lab, ['error etcd-data-corrupt m3']);

  const [compare, ...repair] = fixOf(corrupt);
  const hashes = await run('sh', ['-c', compare?.command ?? 'false'], { env: lab.env });
  expect(hashes.trim().split('\n')).toHaveLength(3);
  await replaceThird(lab, repair);
}, 120_000);

test('a member that founded its own cluster is brought back by the printed commands', async () => {
  const lab = await labOf({ size: 3 });
  await lab.stop(3);
  await wipe(lab, 3);
  lab.start(3, { 'initial-cluster': `m3=${lab.peerUrl(3)}`, 'initial-cluster-token': 'alone' });
  const split = await raising(lab, [
    'error etcd-cluster-id-mismatch m3',
    '  error etcd-member-unreachable m3',
  ]);
  expect(split.nodes).toHaveLength(3);
  await replaceThird(lab, fixOf(split));
}, 120_000);

test('a certificate without the advertised address blames that member, and does not call it down', async () => {
  const lab = await labOf({ size: 3 });
  const { certFile, keyFile } = await lab.issue('elsewhere', { names: 'DNS:old.invalid' });
  await lab.stop(2);
  lab.start(2, { 'cert-file': certFile, 'key-file': keyFile });
  const report = await raising(lab, ['error etcd-cert-missing-san m2']);
  expect(report.findings[0]?.compared[0]?.value).toBe('old.invalid');
  expect(states(report)).toEqual(['healthy', 'unknown', 'healthy']);
});
