import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { follow, lab } from './cluster';
import { LINK_FAULTS, PING_LIMITS } from './link-faults';
import { linkBetween } from '@/lib/report/links';
import type { Report } from '@/lib/report/report';
import type { LiveReport } from '@/lib/server/api-types';
import { failingPairs, installAgent, pairsOf, webPods, type WebPod } from '@/tests/lab/agent-lab';
import { diagnoseOn, plumblineOn } from '@/tests/lab/hosts-lab';
import { startSwitchServer, type SwitchServer } from '@/tests/lab/switch-server';
import { alarms } from '@/tests/support/diagnose';

const HOSTS = ['cp1', 'w1', 'w2'];
const ALL_PAIRS = ['cp1-w1', 'cp1-w2', 'w1-w2'];
const INTERVAL = 5;
const PATIENTLY = { timeout: 120_000, interval: 250 };

let server: SwitchServer;
let cluster: string;
let pods: WebPod[];

const get = async (route: string) => (await server.fetch(`/api/v1/clusters/${cluster}/${route}`)).json();
const current = (): Promise<LiveReport> => get('report');
const agentKubectl = (...args: string[]) => lab.kubectl('-n', 'plumbline-agent', ...args);

const pairsIn = (report: Report, state: string) =>
  pairsOf(report.nodes)
    .filter(([a, b]) => linkBetween(report, a, b)?.state === state)
    .map(([a, b]) => `${a.name}-${b.name}`);

const rootsIn = (report: Report) => alarms(report).filter((line) => !line.startsWith(' '));

/**
 * Makes a change, and gives every report from then until each agent has been heard twice more. The first
 * round may have begun before the change; the second cannot have.
 */
async function twoRoundsAfter(change: () => Promise<unknown>) {
  const seen: LiveReport[] = [];
  let since: string | undefined;
  const changing = change().finally(() => (since = new Date().toISOString()));
  const isDone = () =>
    HOSTS.every((name) => {
      const own = seen.flatMap(({ added }) => added).filter(({ host }) => host === name);
      return new Set(own.flatMap(({ id, addedAt }) => (since && addedAt > since ? id : []))).size >= 2;
    });
  const watch = async () => {
    for (; !isDone(); await sleep(PATIENTLY.interval)) seen.push(await current());
  };
  await Promise.all([changing, watch()]);
  return { seen, last: seen[seen.length - 1], since: Date.parse(since ?? '') };
}

function expectHealthy(report: Report) {
  expect(alarms(report)).toEqual([]);
  expect(pairsIn(report, 'measured')).toEqual(ALL_PAIRS);
}

const untilHealthy = () => vi.waitFor(async () => expectHealthy(await current()), PATIENTLY);

/** What an operator without the agent does. */
async function diagnoseByHand(): Promise<Report> {
  const folder = await mkdtemp(path.join(lab.dir, 'reports-'));
  const { stdout: script } = await plumblineOn(lab, ['collector', `--kubeconfig=${lab.kubeconfig}`]);
  const collect = async (host: string) => {
    await mkdir(path.join(folder, host));
    await writeFile(path.join(folder, host, 'report.txt'), await lab.on(host, 'sh', '-c', script));
  };
  await Promise.all(HOSTS.map(collect));
  return (await diagnoseOn(lab, folder)).report;
}

async function stopOfTrace(from: string, to: string) {
  const [start, end] = [from, to].map((name) => pods.find(({ node }) => node === name)?.name);
  const { hops, stopsAt } = await get(`trace?from=${start}&to=${end}`);
  const hop = hops[stopsAt];
  return hop ? `${hop.state} ${hop.step} ${hop.node}` : 'passes';
}

/** Adds firewall rules until the test ends. */
async function filter(hosts: string[], family: string, hook: string, rules: string[]) {
  const table = `${family} test`;
  const chain = `chain rules { type filter hook ${hook} priority -10; ${rules.join('; ')}; }`;
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => lab.on(host, 'nft', `delete table ${table}`)));
  });
  await Promise.all(hosts.map((host) => lab.on(host, 'nft', `table ${table} { ${chain}; }`)));
}

beforeAll(async () => {
  pods = await webPods(lab);
});

describe('without the agent', () => {
  test.each(LINK_FAULTS)('$what: the links, the cause and the fix are right', async (fault) => {
    const { make, undo, checks, isOnlyFirstStep } = fault;
    const blockOf = (host: string) => pods.find(({ node }) => node === host)?.ip.replace(/\.\d+$/, '.0');
    const onW2 = (script: string) =>
      lab.on('w2', 'sh', '-ec', `W1=${blockOf('w1')} W2=${blockOf('w2')}; ${script}`);
    await onW2(make);
    if (undo) onTestFinished(async () => void (await onW2(undo)));
    const failing = failingPairs(lab, pods);
    const report = await vi.waitFor(async () => {
      const latest = await diagnoseByHand();
      expect(rootsIn(latest)).toEqual(checks.map((check) => `error ${check} w2`));
      expect(pairsIn(latest, 'broken')).toEqual(await failing);
      return latest;
    }, PATIENTLY);
    expect(await failing).toContain('w1-w2');

    for (const { fix } of report.findings.filter(({ causedBy }) => causedBy === null))
      await follow({ fix: { steps: isOnlyFirstStep ? fix.steps.slice(0, 1) : fix.steps } });
    await expect.poll(() => failingPairs(lab, pods), PATIENTLY).toEqual([]);
  });
});

describe('with the agent on each node', () => {
  beforeAll(async () => {
    server = await startSwitchServer(lab, ['--host', '0.0.0.0', '--kubeconfig', lab.kubeconfig]);
    cluster = encodeURIComponent((await (await server.fetch('/api/v1/clusters')).json()).clusters[0].name);
    await installAgent(lab, server, INTERVAL);
  });
  afterAll(() => server?.stop());

  test('a healthy cluster shows every link measured, and stores no snapshot for a round', async () => {
    await untilHealthy();
    const { seen } = await twoRoundsAfter(async () => expect(await failingPairs(lab, pods)).toEqual([]));
    for (const report of seen) expectHealthy(report);
    expect(new Set(seen.map(({ snapshot }) => snapshot?.id)).size).toBe(1);
    expect(await stopOfTrace('cp1', 'w1')).toBe('passes');
    // On a busy machine the collector's ten seconds may end before its probes do.
    await vi.waitFor(async () => expectHealthy(await diagnoseByHand()), { ...PATIENTLY, timeout: 90_000 });
  });

  test.each([
    { fault: 'drop-vxlan', check: 'overlay-port-blocked', stop: 'fails firewall w1' },
    { fault: 'mtu', check: 'mtu-too-large', stop: 'fails encapsulation w1' },
    { fault: 'stale-vtep', check: 'vtep-mac-stale', stop: 'fails encapsulation w1' },
    { fault: 'no-route', check: 'flannel-device-or-routes-lost', stop: 'fails route w1' },
    { fault: 'no-forward', check: 'ip-forward-disabled', stop: 'fails forwarding w1' },
  ])('$fault is $check on w1 alone, until it is cleared', async ({ fault, check, stop }) => {
    const cause = `error ${check} w1`;
    const broken = await twoRoundsAfter(() => lab.lab('fault', fault));
    const stopped = await stopOfTrace('cp1', 'w1');
    const [failing, byHand] = await Promise.all([failingPairs(lab, pods), diagnoseByHand()]);
    const cleared = await twoRoundsAfter(() => lab.lab('fault', 'clear'));

    const shownAt = broken.seen.find((report) => alarms(report)[0] === cause)?.createdAt ?? '';
    console.log(`${fault}: ${check} after ${(Date.parse(shownAt) - broken.since) / 1000} s`);
    expect(failing).toContain('cp1-w1');
    for (const report of [broken.last, byHand]) {
      expect.soft(rootsIn(report)).toEqual([cause]);
      expect.soft(pairsIn(report, 'broken')).toEqual(failing);
    }
    expect.soft(stopped).toBe(stop);
    // A host's tables may be read a moment before the fault, and its pings sent a moment after. For that
    // round, only the link is known to be at fault.
    const isTrue = (line: string) =>
      /^\w+ \S+ w1$/.test(line) || new RegExp(`^error (overlay-link-down|${check}) .*w1`).test(line);
    const untrue = [...broken.seen, ...cleared.seen].find((report) => !rootsIn(report).every(isTrue));
    expect.soft(untrue ? rootsIn(untrue) : [], JSON.stringify(untrue?.links?.measurements)).toEqual([]);
    expectHealthy(cleared.last);
  });

  test.each(PING_LIMITS)('$what raises no alarm', async ({ rules }) => {
    await untilHealthy();
    await filter(HOSTS, 'ip', 'input', rules);
    const outcomes = async () => {
      const report = await diagnoseByHand();
      expect.soft(alarms(report)).toEqual([]);
      return report.links?.measurements.map(({ outcome }) => outcome);
    };
    await expect.poll(outcomes, PATIENTLY).toContain('icmp-filtered');
    expect(await failingPairs(lab, pods)).toEqual([]);
  });

  test('a drop between two hosts, which neither can see, is overlay-link-down', async () => {
    const drop = ['ip saddr 10.77.0.12 ip daddr 10.77.0.13 udp dport 8472 drop'];
    const { last } = await twoRoundsAfter(() => filter(['switch'], 'bridge', 'forward', drop));
    expect(alarms(last)).toEqual(['error overlay-link-down w1 w2']);
    expect(pairsIn(last, 'broken')).toEqual(await failingPairs(lab, pods));
  });

  test('ICMP filtered on every host leaves the links unknown, and raises no alarm', async () => {
    await untilHealthy();
    const { last } = await twoRoundsAfter(() =>
      filter(HOSTS, 'ip', 'input', ['icmp type echo-request drop']),
    );
    expect(alarms(last)).toEqual([]);
    expect(pairsIn(last, 'unknown')).toEqual(ALL_PAIRS);
    expect(await failingPairs(lab, pods)).toEqual([]);
  });

  test('agents outlive their server, end when asked to, and then show as stale', async () => {
    await server.restart();
    await untilHealthy();
    // A pod that ignored SIGTERM would outlast this timeout, by its grace period of 30 s.
    await agentKubectl('delete', 'daemonset', 'plumbline-agent', '--cascade=foreground', '--timeout=25s');
    const report = await vi.waitFor(async () => {
      const latest = await current();
      expect(latest.added.map(({ stale }) => stale)).toEqual([true, true, true]);
      return latest;
    }, PATIENTLY);
    expect(pairsIn(report, 'unknown')).toEqual(ALL_PAIRS);
    expect(alarms(report)).toEqual([]);
  });
});
