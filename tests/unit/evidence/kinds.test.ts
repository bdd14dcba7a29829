import { expect, test } from 'vitest';
import { FactIndex } from '@/lib/evidence/fact-index';
import { analyse } from '@/lib/report/analyse';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { digestOf } from '@/lib/store/digest';
import { observed } from '@/tests/support/diagnose';
import { NOW } from '@/tests/support/objects';

const merged = (kind, ...facts) =>
  new FactIndex({ sources: [], observations: facts.map((fact) => observed(kind, fact)) }).all(kind);

test('a play recap leaves the roles that an inventory gave', () => {
  const [listed, recap] = [{ name: 'a', roles: ['etcd'] }, { failed: true }];
  expect(merged('expectedHost', listed, { name: 'a', roles: [], recap })).toMatchObject([
    { ...listed, recap },
  ]);
  expect(merged('expectedHost', listed, { name: 'a', roles: [] })).toMatchObject([{ roles: [] }]);
});

test("a table's status leaves a Node's reason only while it agrees", () => {
  const node = (status, reason?) => ({ name: 'a', conditions: [{ type: 'Ready', status, reason }] });
  const older = node('False', 'KubeletNotReady');
  expect(merged('node', older, node('False'))).toMatchObject([older]);
  expect(merged('node', older, node('True'))).toMatchObject([node('True')]);
});

test.each(['ofLaterVersion', 'constructor'])(
  'the unknown kind "%s" changes no digest, and is hidden',
  (kind) => {
    const known = { sources: [], observations: [observed('node', { name: 'a' })] };
    const more = { sources: [], observations: [...known.observations, observed(kind, { name: 'zorblax' })] };
    const digest = (evidence) => digestOf(evidence, analyse(evidence, { now: new Date(NOW) }));
    expect(digest(more)).toBe(digest(known));
    expect(JSON.stringify(pseudonymise(more, 'a key'))).not.toContain('zorblax');
  },
);
