import { parseArgs } from 'node:util';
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
import { PLAYWRIGHT, runTier, VITEST, type Outcome, type Runner } from './test-runners';
import { sum } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

const KUBEADM_LAB = [ROOT, CGROUP_V1, API_LAB, HOSTS_LAB, COLLECTOR_LAB];

const TIERS = {
  unit: { runner: VITEST, needs: [] },
  live: { runner: VITEST, needs: [USER_NAMESPACES, API_LAB, COLLECTOR_LAB, INSTALL_LAB] },
  package: { runner: VITEST, needs: [API_LAB, INSTALL_LAB] },
  kubeadm: { runner: VITEST, needs: KUBEADM_LAB },
  browser: { runner: PLAYWRIGHT, needs: [API_LAB, CHROMIUM] },
  wizard: { runner: PLAYWRIGHT, needs: [...KUBEADM_LAB, CHROMIUM] },
} satisfies Record<string, { runner: Runner; needs: Need[] }>;

const { values: flags } = parseArgs({ options: { 'fail-on-skip': { type: 'boolean' } } });

function obtain(need: Need): boolean {
  if (need.isMet()) return true;
  if (!need.install) return false;
  console.log(`Installing ${need.what}…`);
  return succeeds(need.install) && need.isMet();
}

runOrExit('tsx scripts/build.ts --if-changed');

const skips: string[] = [];
const ready = new Set<string>();
for (const [name, { needs }] of Object.entries(TIERS)) {
  const missing = needs.find((need) => !obtain(need));
  if (missing) skips.push(`Skipped the ${name} tests, which need ${missing.what}: ${missing.howToGet}.`);
  else ready.add(name);
}

const outcomes: Outcome[] = [];

async function runInTurn(...names: (keyof typeof TIERS)[]): Promise<void> {
  for (const name of names.filter((name) => ready.has(name))) {
    const outcome = await runTier(name, TIERS[name].runner);
    outcomes.push(outcome);
    if (outcome.skipped > 0) skips.push(`Skipped ${count(outcome.skipped, `${name} test`)}.`);
  }
}

// The wizard's tests time the product, so they run alone. The others mostly wait, and run two at a time:
// more than that on two cores is slower.
await runInTurn('wizard');
await Promise.all([runInTurn('kubeadm', 'package', 'unit'), runInTurn('browser', 'live')]);

const passed = sum(outcomes.map((outcome) => outcome.passed));
const failures = outcomes.flatMap((outcome) => outcome.failures).map((name) => `Failed: ${name}`);
const failed = failures.length + (flags['fail-on-skip'] ? skips.length : 0);
console.log(['', ...failures, ...skips, `${passed} passed, ${failed} failed`].join('\n'));
process.exitCode = failed > 0 ? 1 : 0;
