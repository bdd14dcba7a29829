import { expect, it } from 'vitest';
import { plumbline } from '@/tests/lab/cli';
import { scratchFolder } from '@/tests/lab/kubeconfigs';
import { buildCluster } from '@/tests/support/cluster';
import { duplicatePodCidr } from '@/tests/support/faults';

const exitCodeOn = async (input: string, ...args: string[]) =>
  (await plumbline(['diagnose', '-', ...args], { input })).code;

it('exits with 0 on a healthy dump, and with 2 when another path fails', async () => {
  const dump = buildCluster().dump();
  expect(await exitCodeOn(dump, '--fail-on', 'warning')).toBe(0);
  expect(await exitCodeOn(dump, 'missing.json')).toBe(2);
});

it('exits with 1 on an error, even when another path fails', async () => {
  const cluster = buildCluster();
  duplicatePodCidr(cluster, 'worker-1', 'worker-2');
  expect(await exitCodeOn(cluster.dump(), 'missing.json')).toBe(1);
});

it('exits with 1 on a warning only when asked to', async () => {
  const cluster = buildCluster();
  cluster.node('worker-2').status.nodeInfo.machineID = cluster.node('worker-1').status.nodeInfo.machineID;
  expect([await exitCodeOn(cluster.dump()), await exitCodeOn(cluster.dump(), '--fail-on=warning')]).toEqual([
    0, 1,
  ]);
});

it.each(['', 'hello', '{"kind":"List","items":[]}'])(
  'exits with 2 when nothing in %j is usable',
  async (input) => {
    expect(await exitCodeOn(input)).toBe(2);
  },
);

it.each([
  [['diagnose'], 'There is no cluster to read'],
  [['diagnose', '--format', 'xml'], 'Allowed choices are text, json, markdown'],
  [['diagnose', '--kubeconfig', ''], 'It is empty'],
  [['diagnose', '--config', 'gone.yaml'], 'gone.yaml does not exist'],
  [['diagnose', '--colour'], "unknown option '--colour'"],
  [['diagnos'], 'Did you mean diagnose'],
  [[], 'Usage: plumbline'],
])('exits with 2 on %j, and says why', async (args, message) => {
  expect(await plumbline(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

it('prints its help', async () => {
  expect(await plumbline(['diagnose', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--fail-on'),
  });
});

it("reads paths alone, whatever the state of the machine's own settings", async () => {
  const { folder, write } = scratchFolder();
  const env = { KUBECONFIG: write('plumbline.yaml', '\t{'), ETCDCTL_ENDPOINTS: 'unix:///x' };
  write('dump.json', buildCluster().dump());
  const { code, stdout } = await plumbline(['diagnose', 'dump.json', '--format=markdown'], {
    env,
    cwd: folder,
  });
  expect([code, stdout.split('\n')[0]]).toEqual([0, '# No fault found on 8 nodes']);
});
