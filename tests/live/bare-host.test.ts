import { expect, it } from 'vitest';
import { sandbox } from '@/tests/lab/sandbox';
import { diagnosePaste } from '@/tests/support/paste';

const JOIN_FAULTS = ['leftovers-of-earlier-install', 'proxy-intercepts-api-traffic'];

it("finds leftovers and a proxy in the collector's report of a host that has not joined", async () => {
  const box = sandbox({
    '/etc/kubernetes/pki/ca.crt': '',
    '/etc/kubernetes/admin.conf': '    server: https://10.3.7.1:6443\n',
    '/etc/environment':
      'API_PASS=hunter2\nhttps_proxy="http://ops:hunter2@10.8.0.9:3128"\nno_proxy=localhost\n',
  });
  let report = '';
  // A busy machine may leave a run no time for some commands.
  await expect
    .poll(async () => (report = await box.collect()), { timeout: 50_000 })
    .not.toContain('plumbline: timed out');
  expect(report).not.toContain('hunter2');
  expect(diagnosePaste(report).findings.map(({ check }) => check)).toEqual(
    expect.arrayContaining(JOIN_FAULTS),
  );
}, 60_000);
