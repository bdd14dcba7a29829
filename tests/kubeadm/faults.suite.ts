import { beforeAll, describe, expect, it, vi } from 'vitest';
import { lab } from './cluster';
import { HOST_FAULTS } from './faults';
import { COLLECTOR_SCRIPT } from '@/lib/collector/script';
import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

const PATIENTLY = { timeout: 90_000, interval: 500 };

/** The newest report of each host. */
const reports: Record<string, string> = {};

async function collect(host: string) {
  const text = await lab.on(host, 'sh', '-c', COLLECTOR_SCRIPT);
  expect(text).not.toContain('plumbline: timed out');
  reports[host] = text;
}

/** The other hosts have not changed, so only this one is asked again. */
const until = (host: string, holds: (report) => void) =>
  vi.waitFor(async () => {
    await collect(host);
    holds(diagnosePaste(...Object.values(reports)));
  }, PATIENTLY);

const isFirst =
  (check: string, host: string, shown = '') =>
  (report) =>
    expect(alarms(report)[0] ?? 'nothing', shown || alarms(report).join('\n')).toMatch(
      new RegExp(`^(error|warning) ${check} ${host}$`),
    );
const isQuiet = (report) => expect(alarms(report)).toEqual([]);

describe("the collector's reports alone name", () => {
  // These reports are kept, so none may be from while the cluster was still starting.
  beforeAll(() =>
    vi.waitFor(
      async () => {
        for (const host of ['cp1', 'w1', 'w2']) await vi.waitFor(() => collect(host), PATIENTLY);
        isQuiet(diagnosePaste(...Object.values(reports)));
      },
      { ...PATIENTLY, timeout: 300_000 },
    ),
  );

  it.each(HOST_FAULTS)(
    '$check, until it is repaired',
    async ({ check, host = 'w1', blames = host, make, repair, rebuildsOverlay }) => {
      await lab.on(host, 'sh', '-ec', make);
      try {
        await until(host, isFirst(check, blames));
      } finally {
        if (repair) await lab.on(host, 'sh', '-ec', repair);
        if (rebuildsOverlay) await lab.lab('fault', 'clear');
      }
      await until(host, isQuiet);
    },
  );
});

describe('the output of a real join that fails', () => {
  let join: string;

  beforeAll(async () => {
    await lab.lab('add-host', 'joiner');
    join = (await lab.on('cp1', 'kubeadm', 'token', 'create', '--print-join-command')).trim();
  });

  it.each([
    ['ca-hash-mismatch', 'joiner', () => join.replace(/sha256:\w+/, `sha256:${'0'.repeat(64)}`)],
    [
      'certificate-key-invalid',
      'joiner',
      () => `${join} --control-plane --certificate-key ${'0'.repeat(64)} --skip-phases=preflight`,
    ],
    ['proxy-intercepts-api-traffic', 'joiner', () => `HTTPS_PROXY=http://127.0.0.1:9 timeout 8 ${join} -v=1`],
    [
      'leftovers-of-earlier-install',
      'joiner',
      () => `touch /etc/kubernetes/kubelet.conf; ${join}; rm /etc/kubernetes/kubelet.conf`,
    ],
  ])('names %s', async (check, host, command) => {
    const output = await lab.on(host, 'sh', '-c', `{ ${command()}; } 2>&1; true`);
    const typed = /(?:HTTPS_PROXY[^;]*)?kubeadm join[^;]*/.exec(command())?.[0];
    isFirst(check, host, output)(diagnosePaste(`root@${host}:~# ${typed}\n${output}`));
  });
});
