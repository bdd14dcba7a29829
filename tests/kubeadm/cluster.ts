import { afterAll, beforeAll, expect } from 'vitest';
import { diagnoseOn, startHostsLab, type HostsLab } from '@/tests/lab/hosts-lab';
import { alarms } from '@/tests/support/diagnose';

/** cp1, w1 and w2. Each test file has a cluster of its own, so that they wait side by side. */
export let lab: HostsLab;

beforeAll(async () => {
  lab = await startHostsLab(3);
});
afterAll(() => lab?.down());

/** From the API and etcd alone. */
export const reportOf = async (...flags: string[]) => (await diagnoseOn(lab, ...flags)).report;

export const untilAlarms = (expected: string[]) =>
  expect
    .poll(async () => alarms(await reportOf(...lab.etcdFlags)), { timeout: 150_000, interval: 2000 })
    .toEqual(expected);

/** Runs a command as an operator would: on the host that its step names, or else on the master. */
export const run = (command: string, on = 'cp1') =>
  lab.on(on, 'sh', '-ec', `sudo() { "$@"; }; export KUBECONFIG=/etc/kubernetes/admin.conf; ${command}`);

export async function follow({ fix }) {
  for (const { command, on } of fix.steps.filter((step) => step.command)) await run(command, on);
}
