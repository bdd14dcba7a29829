import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { listenForTest, scratchFolder } from '@/tests/lab/kubeconfigs';
import { seed } from '@/tests/lab/seed';
import { startServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { networkReport } from '@/tests/support/host-inputs';
import { FLANNEL } from '@/tests/support/objects';

const PATIENCE = { timeout: 60_000, interval: 250 };

let lab: ApiLab;

beforeAll(async () => {
  lab = await startApiLab({ members: 3 });
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
});
afterAll(() => lab?.down());

/** A dashboard with a webhook, which can be restarted on the same data. */
async function dashboard(settings: string, env: object = { KUBECONFIG: lab.kubeconfig }) {
  const hook = { isUp: true, lines: [] };
  const receiver = http.createServer(async (request, response) => {
    const { text } = await json(request);
    if (hook.isUp) hook.lines.push(...text.split('\n').slice(0, -1));
    response.writeHead(hook.isUp ? 200 : 503).end();
  });
  const { folder, write } = scratchFolder();
  const config = write('p.yaml', `${settings}\nwebhook: { url: "http://${await listenForTest(receiver)}" }`);
  const start = (variables = env) =>
    startServer({ args: ['--data-dir', folder, '--config', config], env: variables });
  let server = await start();
  onTestFinished(async () => void (await server.stop()));
  const send = (method: string, route: string, body?: string) =>
    server.fetch(`/api/v1/${route}`, { method, body });
  const get = async (route: string) => (await send('GET', route)).json();
  await get('clusters/lab/report');
  return {
    hook,
    send,
    get,
    metrics: async () => (await server.fetch('/metrics')).text(),
    async restart(variables?: object) {
      await server.stop('SIGKILL');
      server = await start(variables);
    },
    async states() {
      const { findings } = await (await send('POST', 'clusters/lab/refresh')).json();
      return findings
        .filter(({ severity, causedBy }) => severity === 'error' && !causedBy)
        .map(({ check, unconfirmed }) => [check, unconfirmed?.why].filter(Boolean).join(' '));
    },
    async history(event: string) {
      const { snapshots } = await get('clusters/lab/snapshots');
      return snapshots.flatMap((snapshot) => snapshot[event].map(({ id }) => id.split(':')[0])).reverse();
    },
  };
}

const advertise = (ip: string) =>
  lab.kubectl(['annotate', '--overwrite', 'node', 'worker-1', `${FLANNEL}public-ip=${ip}`]);
const [BROKEN, MENDED] = ['10.0.2.15', '192.168.56.21'];

test('a fault whose report ages out stands everywhere, also after a restart, until it is repaired or dismissed', async () => {
  const { hook, send, get, metrics, restart, states, history } = await dashboard(
    'holdSeconds: 0\nstaleAfterSeconds: 5',
  );
  const report = (value: number) => {
    const more = `plumbline$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = ${value}`;
    return send('POST', 'clusters/lab/evidence', networkReport('worker-1', { address: MENDED, more }));
  };
  const dismiss = async () => {
    const body = JSON.stringify({ finding: 'ip-forward-disabled:worker-1' });
    return (await send('POST', 'clusters/lab/dismissals', body)).status;
  };
  await report(0);
  await expect.poll(states, PATIENCE).toEqual(['ip-forward-disabled lapsed']);
  await restart();
  expect(await states()).toEqual(['ip-forward-disabled lapsed']);
  expect(await metrics()).toContain(
    'plumbline_findings{cluster="lab",check="ip-forward-disabled",severity="error"} 1',
  );
  expect(await metrics()).toContain('plumbline_findings_unconfirmed{cluster="lab"} 1');
  expect([await history('cleared'), await history('unconfirmed')]).toEqual([[], ['ip-forward-disabled']]);

  const { snapshot } = await get('clusters/lab/report');
  const recheck = await (await send('POST', `snapshots/${snapshot.id}/rechecks`)).json();
  const copies = [`snapshots/${recheck.id}`, `snapshots/${snapshot.id}/export?format=report&pseudonyms=true`];
  for (const { verdict, findings, nodes } of await Promise.all(copies.map(get))) {
    expect([verdict.level, findings[0].check]).toEqual(['error', 'ip-forward-disabled']);
    expect(nodes.filter(({ badge }) => badge).map(({ name }) => name)).toEqual(findings[0].nodes);
  }

  await report(1);
  expect([await states(), await dismiss()]).toEqual([[], 404]);
  await report(0);
  await expect.poll(states, PATIENCE).toEqual(['ip-forward-disabled lapsed']);
  expect([await dismiss(), await states()]).toEqual([204, []]);
  expect([await history('cleared'), await history('dismissed')]).toEqual([
    ['ip-forward-disabled'],
    ['ip-forward-disabled'],
  ]);
  await expect
    .poll(() => hook.lines.map((line) => line.split(' ')[0]))
    .toEqual(['Error', 'Cleared', 'Error', 'Dismissed']);
  expect((await get('audit')).entries[0].action).toBe('finding-dismissed');
});

test('a message waits for its receiver across a restart, and a finding that is seen cannot be dismissed', async () => {
  const { hook, send, get, metrics, restart } = await dashboard('holdSeconds: 0');
  onTestFinished(async () => void (await advertise(MENDED)));
  hook.isUp = false;
  await advertise(BROKEN);
  await expect.poll(metrics, PATIENCE).toContain('plumbline_webhook_waiting 1');
  const [{ id }] = (await get('clusters/lab/report')).findings;
  expect((await send('POST', 'clusters/lab/dismissals', JSON.stringify({ finding: id }))).status).toBe(409);
  await restart();
  hook.isUp = true;
  await advertise(MENDED);
  await expect
    .poll(() => hook.lines, PATIENCE)
    .toEqual([expect.stringMatching(/^Error/), expect.stringMatching(/^Cleared/)]);
});

test('a flapping fault sends two messages, and stores few snapshots', async () => {
  const { hook, get, states, history } = await dashboard('holdSeconds: 8');
  for (let flaps = 0; flaps < 10 || hook.lines.length === 0; flaps++) {
    for (const [ip, errors] of [
      [BROKEN, 1],
      [MENDED, 0],
    ]) {
      await advertise(ip);
      await expect.poll(states, PATIENCE).toHaveLength(errors);
      // What is shared in the meantime is the state that is shown.
      const { snapshot, verdict } = await get('clusters/lab/report');
      expect((await get(`snapshots/${snapshot.id}`)).verdict).toEqual(verdict);
    }
  }
  await expect
    .poll(() => hook.lines, PATIENCE)
    .toEqual([expect.stringMatching(/^Error/), expect.stringMatching(/^Cleared/)]);
  await expect.poll(() => history('cleared'), PATIENCE).toHaveLength(2);
  expect((await get('clusters/lab/snapshots')).total).toBe(5);
});

test('an opened context is monitored after a restart until that is stopped, and losing access to it is news', async () => {
  const config = parse(readFileSync(lab.kubeconfig, 'utf8'));
  const [{ context }] = config.contexts;
  const user = { ...config.users[0], name: 'other' };
  config.users.push(user);
  config.contexts.push(
    ...['opened', 'unopened'].map((name) => ({ name, context: { ...context, user: 'other' } })),
  );
  const kubeconfig = scratchFolder().write('config', stringify(config));
  const { hook, get, send, restart, metrics } = await dashboard('holdSeconds: 0', { KUBECONFIG: kubeconfig });
  const monitored = async () =>
    [...(await metrics()).matchAll(/report_ok{cluster="(\w+)"/g)].map(([, name]) => name);
  await get('clusters/opened/report');

  user.user = { token: 'revoked' };
  writeFileSync(kubeconfig, stringify(config));
  await restart();
  await expect.poll(monitored, PATIENCE).toEqual(['lab', 'opened']);
  await expect
    .poll(() => hook.lines)
    .toEqual([expect.stringMatching(/^Error in opened: Kubernetes API cannot be read/)]);

  expect((await send('DELETE', 'clusters/lab/monitoring')).status).toBe(403);
  expect((await send('DELETE', 'clusters/opened/monitoring')).status).toBe(204);
  expect(await monitored()).toEqual(['lab']);
  await restart();
  await get('clusters/lab/report');
  expect(await monitored()).toEqual(['lab']);
});

test('a member that is down does not clear when quorum goes, nor appear again when another returns', async () => {
  const { hook, states, history, restart } = await dashboard('holdSeconds: 0', lab.env);
  await lab.stop('etcd2');
  await expect.poll(states, PATIENCE).toEqual(['etcd-member-unreachable']);
  await lab.stop('etcd3');
  await expect.poll(states, PATIENCE).toEqual(['etcd-quorum-lost', 'etcd-member-unreachable hidden']);
  await lab.stop('etcd1');
  expect(await states()).toContainEqual(expect.stringMatching(/^etcd-member-unreachable/));
  await lab.start('etcd1');
  expect(await states()).toContainEqual(expect.stringMatching(/^etcd-member-unreachable/));
  await lab.start('etcd3');
  await expect.poll(states, PATIENCE).toEqual(['etcd-member-unreachable']);
  const ofMember = async (event: string) =>
    (await history(event)).filter((check) => check === 'etcd-member-unreachable');
  const saidOfMember = () => hook.lines.filter((line) => /member on etcd2 is down/.test(line));
  expect(
    [await ofMember('appeared'), await ofMember('cleared'), saidOfMember()].map(({ length }) => length),
  ).toEqual([1, 0, 1]);
  await restart({ KUBECONFIG: lab.kubeconfig });
  expect(await states()).toEqual(['etcd-member-unreachable lapsed']);
  await restart();
  await lab.start('etcd2');
  await expect.poll(states, PATIENCE).toEqual([]);
  await expect.poll(() => saidOfMember().at(-1)).toMatch(/^Cleared/);
});
