import { expect, onTestFinished, test, vi } from 'vitest';
import { CHECKS } from '@/lib/checks/catalogue';
import { FORMATS } from '@/lib/parse/formats';
import { isCutShort } from '@/lib/report/coverage';
import { renderText } from '@/lib/report/text';
import { alarms, diagnose } from '@/tests/support/diagnose';
import { duplicateVtepMac } from '@/tests/support/faults';
import { diagnosePaste } from '@/tests/support/paste';

/** No input is known that makes one throw. */
function crash(owner: object, method: string) {
  const spy = vi.spyOn(owner, method).mockImplementation(() => {
    throw new TypeError('hunter2');
  });
  onTestFinished(() => spy.mockRestore());
}

test('a check that throws costs its own result, and the all-clear', () => {
  crash(
    CHECKS.find(({ id }) => id === 'swap-enabled'),
    'run',
  );
  const broken = diagnose((cluster) => duplicateVtepMac(cluster, 'worker-1', 'worker-2'));
  expect(alarms(broken)).toEqual(['error vtep-mac-duplicate worker-1 worker-2']);
  const quiet = diagnose(() => {});
  expect([quiet.verdict.level, isCutShort(quiet)]).toEqual(['unknown', true]);
  expect(renderText(quiet)).toContain('swap-enabled crashed (TypeError');
  expect(JSON.stringify(quiet)).not.toContain('hunter2');
});

test('a format that throws costs its own facts', () => {
  crash(FORMATS[0], 'read');
  const report = diagnosePaste('root@w1:~# sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0\n');
  expect(alarms(report)).toEqual(['error ip-forward-disabled w1']);
  expect(report.sources).toMatchObject([
    { state: 'partial', problems: [{ message: expect.stringContaining('crashed') }] },
  ]);
});
