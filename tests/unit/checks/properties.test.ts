import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CASES, diagnoseFiles, type CaseFile } from '@/tests/support/cases';

const SEED = 7;
/** The stamp and the host of a journal's line. */
const STAMPED =
  /^([A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\dT\S+) ([\w.-]+) [\w.@-]+(?:\[\d+\])?: /;
const HARMLESS = [
  'systemd[1]: Starting Daily apt download activities...',
  'systemd[1]: Started Session 41 of User root.',
  'systemd[1]: logrotate.service: Deactivated successfully.',
  'CRON[2211]: pam_unix(cron:session): session closed for user root',
  'containerd[702]: level=info msg="cleaning up dead shim"',
];
const BANNER = 'kubelet[811]: I0101 00:00:00.000000     811 server.go:467] "Kubelet version"';

async function findingsIn(files: CaseFile[]): Promise<string[]> {
  const { findings } = await diagnoseFiles(files);
  return findings.map(({ check, nodes }) => `${check} [${nodes.toSorted()}]`).sort();
}

/** `least` cases must be open to the change, or the property says little. */
async function expectNoChangeBy(
  change: (file: CaseFile, at: number, all: CaseFile[]) => CaseFile[],
  least: number,
) {
  const changes: string[] = [];
  let tried = 0;
  for (const { name, files } of CASES) {
    const changed = files.flatMap(change);
    if (JSON.stringify(changed) === JSON.stringify(files)) continue;
    tried++;
    const [before, after] = [(await findingsIn(files)).join(', '), (await findingsIn(changed)).join(', ')];
    if (before !== after) changes.push(`${name}: ${before} became ${after}`);
  }
  expect(changes).toEqual([]);
  expect(tried).toBeGreaterThanOrEqual(least);
}

const withLines = (file: CaseFile, edit: (lines: string[]) => string[]) => [
  { ...file, text: edit(file.text.split('\n')).join('\n') },
];

test('ordinary lines of systemd, cron and containerd in a journal change no finding', () => {
  const noise = fc.sample(fc.subarray(HARMLESS, { minLength: 1 }), { seed: SEED, numRuns: 101 });
  let drawn = 0;
  const noisy = (line: string) => {
    const [, stamp, host] = STAMPED.exec(line) ?? [];
    return stamp ? [...noise[drawn++ % noise.length].map((text) => `${stamp} ${host} ${text}`), line] : line;
  };
  return expectNoChangeBy((file) => withLines(file, (lines) => lines.flatMap(noisy)), 50);
});

test("a kubelet's version banner above its journal changes no finding", () =>
  expectNoChangeBy(
    (file, _at, all) =>
      withLines(file, (lines) => {
        const at = lines.findIndex((line) => STAMPED.test(line) && / kubelet\[/.test(line));
        const [, stamp, host] = STAMPED.exec(lines[at] ?? '') ?? [];
        // Another version than the cluster's would be a fault of its own.
        const version = /\bv1\.\d\d\.\d+/.exec(all.map(({ text }) => text).join())?.[0] ?? 'v1.30.2';
        return stamp
          ? lines.toSpliced(at, 0, `${stamp} ${host} ${BANNER} kubeletVersion="${version}"`)
          : lines;
      }),
    15,
  ));

test('a journal with its newest line at the top gives the same findings', () =>
  expectNoChangeBy(
    (file) =>
      withLines(file, (lines) => {
        const runs: string[][] = [];
        lines.forEach((line, at) => {
          if (STAMPED.test(line) && STAMPED.test(lines[at - 1] ?? '')) runs.at(-1).push(line);
          else runs.push([line]);
        });
        // Within one second, nothing shows which way a journal runs.
        const isDated = (run: string[]) => STAMPED.exec(run[0])?.[1] !== STAMPED.exec(run.at(-1))?.[1];
        return runs.flatMap((run) => (isDated(run) ? run.toReversed() : run));
      }),
    15,
  ));
