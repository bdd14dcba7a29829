import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { COLLECTOR_SCRIPT, collectorScript } from '@/lib/collector/script';
import { hostReadiness } from '@/lib/join/host-readiness';
import { run } from '@/tests/lab/lab';
import { sandbox, SANDBOX_SCRIPT } from '@/tests/lab/sandbox';
import { evidenceOf } from '@/tests/support/paste';
import { editKubeadmConfig, sceneOf } from '@/tests/unit/join/scene';

const LISTEN = 'busybox httpd -p 127.0.0.1:6443 -h /tmp';
const DROP = `${LISTEN}; nft 'add table ip t; add chain ip t c { type filter hook input priority 0; }; add rule ip t c tcp dport 6443 drop'`;
const BASICS = 'awk sed grep cat cut tr head tail ls id date uname sleep readlink env base64 ip';

/** What the join makes of the real collector's try, on a host that has only loopback and these tools. */
async function verdictOn(apiEndpoint: string, boot: string, tools: string[]) {
  const { folder } = sandbox({
    '/boot': boot,
    '/etc/hosts': '127.0.0.1 localhost api.test\n',
    '/etc/nsswitch.conf': 'hosts: files\n',
  });
  mkdirSync(path.join(folder, 'opt/only'));
  for (const name of [...BASICS.split(' '), ...tools])
    symlinkSync(which.sync(name), path.join(folder, 'opt/only', name));
  const report = await run('sh', [SANDBOX_SCRIPT, folder, '0', 'env', 'PATH=/opt/only', '/bin/dash'], {
    input: collectorScript({ apiEndpoint }),
  });
  const scene = sceneOf({
    newcomer: { name: 'box' },
    change: (cluster) => editKubeadmConfig(cluster, /192.168.56.10:6443/, apiEndpoint),
  });
  const { requirements } = hostReadiness({
    ...scene,
    host: evidenceOf(report),
    receivedAt: new Date().toISOString(),
  });
  const { state, detail } = requirements.find(({ id }) => id === 'api') ?? {};
  return `${state}: ${detail}`;
}

describe("a join's collector", () => {
  it.each([
    ['an open port, with curl', '127.0.0.1:6443', LISTEN, ['curl'], /^met/],
    ['an open port, with bash', '127.0.0.1:6443', LISTEN, ['bash'], /^met/],
    ['an open port, with nc', '127.0.0.1:6443', LISTEN, ['nc'], /^met/],
    ['a closed port, with nc', '127.0.0.1:6443', '', ['nc'], /^failed.* is closed/],
    ['a closed port, with curl', '127.0.0.1:6443', '', ['curl'], /^failed.* is closed/],
    ['a closed port, with bash', '127.0.0.1:6443', '', ['bash'], /^failed.* is closed/],
    ['a filtered port, with curl', '127.0.0.1:6443', DROP, ['curl'], /^failed.* is blocked: nothing answers/],
    ['a filtered port, with bash', '127.0.0.1:6443', DROP, ['bash'], /^failed.* is blocked: nothing answers/],
    ['a name', 'api.test:6443', LISTEN, ['curl', 'getent'], /^met/],
    ['an unknown name', 'other.test:6443', LISTEN, ['curl', 'getent'], /^failed.* does not resolve/],
    ['nothing without a tool', '127.0.0.1:6443', LISTEN, [], /^unknown/],
  ])('tries %s', async (_, endpoint, boot, tools, verdict) => {
    // A busy machine may leave a run no time for the try.
    await expect.poll(() => verdictOn(endpoint, boot, tools), { timeout: 25_000 }).toMatch(verdict);
  });

  // These scripts are only compared, never run.
  it.each([
    null,
    'api',
    'api:0',
    'api:70000',
    'a b:6443',
    '$(id):6443',
    '-x:6443',
    '169.254.1.1:80',
    '2851995905:80',
    '[fe80::1]:6443',
  ])('is given no endpoint for %s', (apiEndpoint) => {
    expect(collectorScript({ apiEndpoint })).toBe(COLLECTOR_SCRIPT);
  });

  it('knows which resolved addresses are off limits', async () => {
    const predicate = /^is_off_limits\(\) \{$.*?^\}$/ms.exec(COLLECTOR_SCRIPT)?.[0];
    const sift = `${predicate}\nfor ip; do is_off_limits $ip || echo $ip; done`;
    const addresses = ['169.254.1.1', '::ffff:169.254.1.1', 'fe80::1', '10.0.0.1', 'fd00::1'];
    expect((await run('sh', ['-c', sift, 'sh', ...addresses])).trim()).toBe('10.0.0.1\nfd00::1');
  });
});
