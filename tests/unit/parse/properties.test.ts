import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { renderText } from '@/lib/report/text';
import { CASES, diagnoseFiles, type CaseFile } from '@/tests/support/cases';

const essence = ({ findings, nodes }, rename = (text: string) => text) => ({
  findings: findings
    .map((f) => [f.check, f.severity, f.certainty, !!f.causedBy, ...f.nodes.map(rename).sort()].join(' '))
    .sort(),
  first: findings[0]?.check,
  nodes: nodes
    .map(({ name, roles, registered, podCidrs }) => rename([name, roles, registered, podCidrs].join(' ')))
    .sort(),
});

const changed = (files: CaseFile[], change: (text: string) => string) =>
  files.map(({ name, text }) => ({ name: change(name), text: change(text) }));

describe.each(CASES)('$name', ({ files }) => {
  let before;
  beforeAll(async () => {
    before = await diagnoseFiles(files);
  });

  it('gives the same diagnosis with its hosts renamed', async () => {
    const hosts = before.nodes
      .map(({ name }) => name)
      .filter((name) => name !== UNNAMED_HOST && /[a-z]/.test(name))
      // A host goes by its short name too, so that is the part to change.
      .map((name) => name.replace(/\..*/, ''));
    const names = new RegExp(
      `(?<![a-z\\d])(${hosts.toSorted((a, b) => b.length - a.length).join('|') || '$^'})(?![a-z\\d])`,
      'g',
    );
    // The new names sort the other way round.
    const rename = (text: string) =>
      text.replace(names, (name) => (name ? `zq${90 - hosts.indexOf(name)}x` : name));
    expect(essence(await diagnoseFiles(changed(files, rename)))).toEqual(essence(before, rename));
  });

  it('gives the same diagnosis with its private networks moved', async () => {
    // Defaults that mean something, such as Docker's range, lie elsewhere and stay.
    const move = (text: string) =>
      text
        .replace(
          /\b192\.168\.(\d+)\.(?=\d+\b(?!\/16))/g,
          (_, third) => `192.168.${(Number(third) + 101) % 256}.`,
        )
        .replace(/\b10\.244\./g, '10.201.');
    expect(essence(await diagnoseFiles(changed(files, move)))).toEqual(essence(before, move));
  });

  it('gives the same diagnosis with its files in reverse order, and with CRLF', async () => {
    const other = changed(files, (text) => text.replaceAll('\n', '\r\n')).reverse();
    expect(essence(await diagnoseFiles(other))).toEqual(essence(before));
  });
});

it('never crashes on pastes that are cut, spliced and scrambled', async () => {
  const texts = CASES.flatMap(({ files }) => files.map(({ text }) => text));
  const slice = fc
    .tuple(fc.constantFrom(...texts), fc.nat(2500), fc.nat(1500))
    .map(([text, from, length]) => text.slice(from % text.length).slice(0, length));
  const junk = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 12 }),
    fc.constantFrom('\n', '$ ', '"', "'", '\\\n', '${', '<<', '/999', '__proto__', ' constructor '),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(slice, slice, junk), { minLength: 1, maxLength: 8 }),
      async (pieces) => {
        const report = await diagnoseFiles([{ name: 'paste.txt', text: pieces.join('') }]);
        expect(renderText(report)).not.toMatch(/\bundefined\b|\[object Object\]/);
      },
    ),
    { seed: 31, numRuns: 400 },
  );
});
