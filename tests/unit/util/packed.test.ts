import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPacked, pack, unpack } from '@/lib/util/packed';
import { diagnose } from '@/tests/support/diagnose';
import { advertise } from '@/tests/support/faults';

const sent = (value: unknown) => JSON.stringify(unpack(JSON.parse(JSON.stringify(pack(value)))));

test('any JSON comes back as it was, with its fields in order', () => {
  const small = fc.constantFrom('text', 'plain', '', 0, 1, null, true, undefined, [], {});
  const key = fc.constantFrom('a', 'b', '0', 'same', 'constructor', '__proto__');
  const row = fc.oneof(small, fc.dictionary(key, small), fc.array(small, { maxLength: 30, size: 'max' }));
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.array(row, { maxLength: 60, size: 'max' })), (value) => {
      expect(sent(value)).toBe(JSON.stringify(value));
    }),
    { seed: 8, numRuns: 300 },
  );
});

test('a report comes back whole from a fraction of its length', () => {
  const report = diagnose((cluster) => advertise(cluster, '10.0.2.15', 'worker-3'), {
    workers: 200,
    pods: 0,
  });
  expect(sent(report)).toBe(JSON.stringify(report));
  expect(JSON.stringify(pack(report)).length).toBeLessThan(JSON.stringify(report).length / 4);
  expect([pack(report), report, null].map(isPacked)).toEqual([true, false, false]);
});
