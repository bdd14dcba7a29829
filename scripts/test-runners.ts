import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { succeeds } from './run';

export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

const VitestResults = z
  .object({ numTotalTests: z.number(), numPassedTests: z.number(), numFailedTests: z.number() })
  .transform(({ numTotalTests: total, numPassedTests: passed, numFailedTests: failed }) => ({
    passed,
    failed,
    skipped: total - passed - failed,
  }));

const PlaywrightResults = z
  .object({ stats: z.object({ expected: z.number(), unexpected: z.number(), skipped: z.number() }) })
  .transform(({ stats }) => ({ passed: stats.expected, failed: stats.unexpected, skipped: stats.skipped }));

const RESULTS_FILE = 'test-results/results.json';

function tally(command: string, Results: z.ZodType<Tally>, env?: Record<string, string>): Tally {
  rmSync(RESULTS_FILE, { force: true });
  const succeeded = succeeds(command, env);
  if (!existsSync(RESULTS_FILE)) return { passed: 0, failed: 1, skipped: 0 };
  const counts = Results.parse(JSON.parse(readFileSync(RESULTS_FILE, 'utf8')));
  // A file that cannot be loaded, or a hook that throws, fails the run without failing a test.
  return succeeded ? counts : { ...counts, failed: Math.max(counts.failed, 1) };
}

export const runVitest = (project: string): Tally =>
  tally(
    `vitest run --project ${project} --reporter default --reporter json --outputFile.json ${RESULTS_FILE}`,
    VitestResults,
  );

export const runPlaywright = (project: string): Tally =>
  tally(`playwright test --project ${project} --reporter list,json`, PlaywrightResults, {
    PLAYWRIGHT_JSON_OUTPUT_FILE: path.resolve(RESULTS_FILE),
  });
