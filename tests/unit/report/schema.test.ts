import { readFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { analyse } from '@/lib/report/analyse';
import { readExport } from '@/lib/report/export-file';
import { jsonSchemaOf } from '@/scripts/json-schema';
import { CASES, diagnoseFiles } from '@/tests/support/cases';
import { buildCluster } from '@/tests/support/cluster';
import { hostReports } from '@/tests/support/host-reports';
import { NOW } from '@/tests/support/objects';
import recorded from '@/examples/all-ready-but-broken/recorded.json';

const FILE = 'docs/report.schema.json';
// Made from the first release's types. Never make it again.
const FIRST = 'tests/fixtures/first-report.schema.json';

const schema = jsonSchemaOf(process.cwd(), 'lib/report/report.ts', 'Report');

/** Closed to other fields, so that one which the types do not know cannot slip into a report. */
const closed = z.fromJSONSchema(
  JSON.parse(JSON.stringify(schema), (_key, value) =>
    value?.type === 'object' ? { additionalProperties: false, ...value } : value,
  ),
);

const faultsIn = (report) =>
  closed
    .safeParse(JSON.parse(JSON.stringify(report)))
    .error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`) ?? [];

/** Each place in a report, with the sorts of value that it may hold. */
function placesIn(whole, part = whole, place = 'report', places = new Map<string, Set<string>>()) {
  const {
    anyOf,
    type,
    properties = {},
    required,
    items,
    prefixItems = [],
    enum: values = [],
  } = whole.$defs[part.$ref?.split('/').at(-1)] ?? part;
  const note = (at, sort) => places.set(at, (places.get(at) ?? new Set()).add(sort));
  if (type) note(place, type);
  for (const value of values) note(`${place} = ${value}`, type);
  for (const option of anyOf ?? []) placesIn(whole, option, place, places);
  for (const item of items ? [items] : prefixItems) placesIn(whole, item, `${place}[]`, places);
  for (const [name, field] of Object.entries(properties)) {
    if (!required.includes(name)) note(`${place}.${name}`, 'absent');
    placesIn(whole, field, `${place}.${name}`, places);
  }
  return places;
}

/** What would break a program that was written for the earlier schema. */
function breaksBetween(earlier, later) {
  const places = placesIn(later);
  return [...placesIn(earlier)].flatMap(([place, sorts]) =>
    places.has(place)
      ? [...places.get(place)].flatMap((sort) => (sorts.has(sort) ? [] : `${place} may be ${sort}`))
      : `${place} is gone`,
  );
}

test('the published schema is that of the types (`vitest run FILE --update` writes it)', async () => {
  const text = await format(JSON.stringify(schema), { ...(await resolveConfig(FILE)), filepath: FILE });
  await expect(text).toMatchFileSnapshot(`../../../${FILE}`);
});

test('every field and value of the first release is still there, and of the same sort', () => {
  const first = JSON.parse(readFileSync(FIRST, 'utf8'));
  expect(breaksBetween(first, schema)).toEqual([]);

  const changed = structuredClone(schema);
  delete changed.$defs.Quorum.properties.voters;
  changed.$defs.Verdict.required = ['level'];
  expect(breaksBetween(first, changed)).toEqual([
    'report.verdict.text may be absent',
    'report.etcd.quorum.voters is gone',
  ]);
});

test("every case's report satisfies it, and those of whole clusters", async () => {
  const cluster = buildCluster({});
  const hosts = {
    name: 'host reports',
    files: [{ name: 'dump.json', text: cluster.dump() }, ...hostReports(cluster)],
  };
  for (const { name, files } of [...CASES, hosts])
    expect.soft(faultsIn(await diagnoseFiles(files)), name).toEqual([]);
  expect(faultsIn(analyse(recorded, { now: new Date(NOW) }))).toEqual([]);
});

test("the first release's stored report satisfies it, and a spoilt one does not", () => {
  const { report } = readExport(readFileSync('tests/fixtures/format-1/export.snapshot.json'));
  expect(faultsIn(report)).toEqual([]);
  expect(faultsIn({ ...report, etcd: { ...report.etcd, internal: 1 } })).toEqual([
    expect.stringContaining('internal'),
  ]);
  expect(faultsIn({ ...report, findings: [{ ...report.findings[0], fix: {} }] })).toEqual([
    expect.stringContaining('findings.0.fix.steps'),
  ]);
});
