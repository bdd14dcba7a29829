import { describe, expect, it } from 'vitest';
import type { Observation } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { oncePerHost } from '@/lib/evidence/host-facts';
import { originOf } from '@/lib/evidence/known';

const seen = (kind, locator, time, facts, more = {}) =>
  ({ kind, origin: { source: locator, locator, time }, whole: false, facts, ...more }) as Observation;
const indexOf = (...observations: Observation[]) => new FactIndex({ sources: [], observations });

describe('FactIndex', () => {
  it('lets the newer fact win field by field, and remembers where each field came from', () => {
    const [node] = indexOf(
      seen('node', 'new.json', '2026-01-02T00:00:00Z', [{ name: 'a', podCidrs: [], kernel: undefined }]),
      seen('node', 'old.json', '2026-01-01T00:00:00Z', [
        { name: 'a', podCidrs: ['10.0.0.0/24'], kernel: '6.1', line: 7 },
      ]),
    ).all('node');
    expect([node.podCidrs, node.kernel]).toEqual([[], '6.1']);
    expect(originOf(node, 'podCidrs').locator).toBe('new.json');
    expect(originOf(node, 'kernel')).toMatchObject({ locator: 'old.json', line: 7 });
  });

  it("keeps hosts' facts in the order of the evidence, and an answer only while its host's evidence lasts", () => {
    const on = (host: string, name: string) =>
      seen('module', 'x', null, [{ name }], { origin: { host, time: null } });
    const [a1, b1, a2] = [on('a', 'one'), on('b', 'two'), on('a', 'three')];
    expect(
      indexOf(a1, b1, a2)
        .all('module')
        .map(({ name }) => name),
    ).toEqual(['one', 'two', 'three']);

    const namesOn = oncePerHost((facts) => facts.on('module').map(({ name }) => name));
    const [before, after] = [indexOf(a1, b1), indexOf(a1, b1, a2)];
    expect([namesOn(before.host('a')), namesOn(after.host('a'))]).toEqual([['one'], ['one', 'three']]);
    expect(namesOn(after.host('b'))).toBe(namesOn(before.host('b')));
  });

  it('takes a listing of one namespace as whole for that namespace alone', () => {
    const facts = indexOf(seen('pod', 'pods.json', null, [], { whole: true, scope: 'kube-system' }));
    expect([undefined, 'default', 'kube-system'].map((scope) => !!facts.wholeListing('pod', scope))).toEqual([
      false,
      false,
      true,
    ]);
  });
});
