import { afterAll, beforeAll, expect } from 'vitest';
import { diagnoseOn, startHostsLab, type HostsLab } from '@/tests/lab/hosts-lab';
import { alarms } from '@/tests/support/diagnose';

/** cp1, w1 and w2. */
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

/** Runs a fix's commands as an operator would: each on the host that it names, the rest on the master. */
export async function follow({ fix }) {
  for (const { command, on = 'cp1' } of fix.steps.filter((step) => step.command)) {
    const asRoot = 'sudo() { "$@"; }; export KUBECONFIG=/etc/kubernetes/admin.conf';
    await lab.on(on, 'sh', '-ec', `${asRoot}; ${command}`);
  }
}
