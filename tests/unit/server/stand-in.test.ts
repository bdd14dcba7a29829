import { expect, test } from 'vitest';
import type { Evidence } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { withStandIns } from '@/lib/server/stand-in';

const [FIRST, SECOND, THIRD, MUCH_LATER] = ['00', '01', '02', '30'].map(
  (minute) => `2030-01-07T00:${minute}:00.000Z`,
);
const REFUSED = { code: 'refused', message: 'Refused.' };
const forbidden = (subject: string) => ({ code: 'forbidden', message: 'Forbidden.', subject });

const part = (kind, locator, facts, whole = false) => ({ kind, locator, facts, whole });
const uid = (value: string) => part('cluster', '/namespace', [{ uid: value }]);
const nodes = (...names: string[]) =>
  part(
    'node',
    '/nodes',
    names.map((name) => ({ name })),
    true,
  );
const pods = part('pod', '/pods', [{ name: 'web' }], true);
const configMap = part('calicoSettings', '/calico-config', [{ mtu: 1440 }]);
const contact = (outcome) => part('apiContact', 'https://api', [{ server: 'https://api', ...outcome }], true);

function read(time, state, parts, problems: object[] = []) {
  return {
    sources: [{ id: 'live', kind: 'kubernetes', label: 'Live', state, readAt: time, problems }],
    observations: parts.map(({ locator, ...seen }) => ({
      ...seen,
      origin: { source: 'live', locator, time },
    })),
  } as Evidence;
}

const after = (...reads: Evidence[]) => reads.reduce((earlier, fresh) => withStandIns(fresh, earlier));
const factsOf = (evidence: Evidence, kind) => new FactIndex(evidence).all(kind);
const namesOf = (evidence: Evidence, kind) => factsOf(evidence, kind).map(({ name }) => name);

const good = read(FIRST, 'ok', [contact({ etcdReady: true }), uid('a'), nodes('w1', 'w2'), pods, configMap]);
const outage = (time) => read(time, 'failed', [contact({ failure: REFUSED })], [REFUSED]);

test('a failed source stays failed, and its last facts stand in for as long as it fails', () => {
  const evidence = after(good, outage(SECOND), outage(MUCH_LATER));
  expect(evidence.sources).toMatchObject([{ state: 'failed', staleSince: FIRST, problems: [REFUSED] }]);
  expect(namesOf(evidence, 'node')).toEqual(['w1', 'w2']);
  expect(evidence.observations).toHaveLength(good.observations.length);
});

test('an earlier contact never merges with a failure, nor stands in for one', () => {
  expect(factsOf(after(good, outage(SECOND)), 'apiContact')[0]).not.toHaveProperty('etcdReady');
  const healthy = read(FIRST, 'ok', [part('etcdEndpoint', 'status', [{ endpoint: 'e1', leaderId: 'a' }])]);
  const unconfigured = read(SECOND, 'failed', [], [{ code: 'configuration' }]);
  expect(after(healthy, unconfigured)).toEqual(unconfigured);
  expect(factsOf(after(good, unconfigured), 'apiContact')).toEqual([]);
});

test('only the part that could not be read stands in', () => {
  const partial = (time) => read(time, 'partial', [uid('a'), nodes('w1'), configMap], [forbidden('pods')]);
  const evidence = after(good, partial(SECOND), partial(THIRD));
  expect([namesOf(evidence, 'node'), namesOf(evidence, 'pod')]).toEqual([['w1'], ['web']]);
  expect(evidence.sources[0]?.staleSince).toBe(FIRST);
  expect(namesOf(after(evidence, partial(MUCH_LATER)), 'pod')).toEqual([]);
});

test('a whole listing from another endpoint replaces the earlier one', () => {
  const members = (endpoint, ...ids) =>
    part(
      'etcdMember',
      endpoint,
      ids.map((id) => ({ id })),
      true,
    );
  const fresh = read(SECOND, 'partial', [members('e2', 'b')], [{ ...REFUSED, subject: 'e1' }]);
  expect(after(read(FIRST, 'ok', [members('e1', 'a', 'b')]), fresh)).toEqual(fresh);
});

test('a deleted object does not linger because something else is always forbidden', () => {
  const fresh = read(SECOND, 'partial', [nodes('w1')], [forbidden('pods')]);
  expect(after(read(FIRST, 'partial', [nodes('w1'), configMap], [forbidden('pods')]), fresh)).toEqual(fresh);
});

test('nothing stands in once the source is read again', () => {
  const recovered = read(THIRD, 'ok', [uid('a'), nodes('w1')]);
  expect(after(good, outage(SECOND), recovered)).toEqual(recovered);
});

test('nothing is carried over to another cluster, or from a source that is no longer configured', () => {
  const rebuilt = read(SECOND, 'partial', [uid('b'), nodes('new')], [forbidden('pods')]);
  expect(after(good, rebuilt)).toEqual(rebuilt);
  expect(after(good, { sources: [], observations: [] }).observations).toEqual([]);
});
