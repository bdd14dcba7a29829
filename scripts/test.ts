import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { runOrExit, succeeds } from './run';
import {
  API_LAB,
  CGROUP_V1,
  CHROMIUM,
  COLLECTOR_LAB,
  HOSTS_LAB,
  INSTALL_LAB,
  ROOT,
  USER_NAMESPACES,
  type Need,
} from './test-needs';
import { LINT, PLAYWRIGHT, runTier, VITEST, type Outcome, type Runner } from './test-runners';
import { sum } from '@/lib/util/collections';
import { count, list } from '@/lib/util/words';

const KUBEADM_LAB = [ROOT, CGROUP_V1, API_LAB, HOSTS_LAB, COLLECTOR_LAB];

const TIERS = {
  unit: { runner: VITEST, needs: [] },
  live: { runner: VITEST, needs: [USER_NAMESPACES, API_LAB, COLLECTOR_LAB, INSTALL_LAB] },
  package: { runner: VITEST, needs: [API_LAB, INSTALL_LAB] },
  kubeadm: { runner: VITEST, needs: KUBEADM_LAB },
  browser: { runner: PLAYWRIGHT, needs: [API_LAB, CHROMIUM] },
  wizard: { runner: PLAYWRIGHT, needs: [...KUBEADM_LAB, CHROMIUM] },
} satisfies Record<string, { runner: Runner; needs: Need[] }>;

type Tier = keyof typeof TIERS;

/** The longest first, so that the two lanes end together. */
const SLOW_TIERS: Tier[] = ['live', 'browser', 'wizard', 'package'];

const { values: flags, positionals: chosen } = parseArgs({
  options: { 'fail-on-skip': { type: 'boolean' }, lint: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = chosen.find((name) => !(name in TIERS));
if (unknown) {
  console.error(`There is no tier "${unknown}". There are ${list(Object.keys(TIERS), Infinity)}.`);
  process.exit(2);
}

function obtain(need: Need): boolean {
  if (need.isMet()) return true;
  if (!need.install) return false;
  console.log(`Installing ${need.what}…`);
  return succeeds(need.install) && need.isMet();
}

runOrExit('tsx scripts/build.ts --if-changed');

const skips: string[] = [];
const times: string[] = [];
const outcomes: Outcome[] = [];

function isReady(name: Tier): boolean {
  if (chosen.length > 0 && !chosen.includes(name)) return false;
  const missing = TIERS[name].needs.find((need) => !obtain(need));
  if (missing) skips.push(`Skipped the ${name} tests, which need ${missing.what}: ${missing.howToGet}.`);
  return !missing;
}

async function run(name: string, runner: Runner): Promise<void> {
  const start = Date.now();
  const outcome = await runTier(name, runner);
  outcomes.push(outcome);
  times.push(`${name} ${Math.round((Date.now() - start) / 1000)} s`);
  if (outcome.skipped > 0) skips.push(`Skipped ${count(outcome.skipped, `${name} test`)}.`);
}

await Promise.all([isReady('unit') && run('unit', VITEST), flags.lint && run('lint', LINT)]);
if (outcomes.every(({ failures }) => failures.length === 0)) {
  // Its three clusters would starve any tier beside them.
  if (isReady('kubeadm')) await run('kubeadm', VITEST);
  // The others mostly wait, and more than two at a time is slower on two cores.
  const inLane = pLimit(2);
  await Promise.all(SLOW_TIERS.filter(isReady).map((name) => inLane(run, name, TIERS[name].runner)));
}

const passed = sum(outcomes.map((outcome) => outcome.passed));
const failures = outcomes.flatMap((outcome) => outcome.failures).map((name) => `Failed: ${name}`);
const failed = failures.length + (flags['fail-on-skip'] ? skips.length : 0);
console.log(
  ['', `Times: ${times.join(', ')}`, ...failures, ...skips, `${passed} passed, ${failed} failed`].join('\n'),
);
process.exitCode = failed > 0 ? 1 : 0;
