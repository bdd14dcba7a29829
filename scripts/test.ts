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

async function run(name: keyof typeof TIERS, options?: { yields: boolean }): Promise<void> {
  if (!ready.has(name)) return;
  const outcome = await runTier(name, TIERS[name].runner, options);
  outcomes.push(outcome);
  if (outcome.skipped > 0) skips.push(`Skipped ${count(outcome.skipped, `${name} test`)}.`);
}

// Tests of a cluster spend much of their time waiting, and the tiers that only compute fill those gaps.
// The wizard's tests time the product, so nothing runs beside them that would not yield.
await Promise.all([
  run('package', { yields: true }).then(() => run('unit', { yields: true })),
  run('wizard').then(() => Promise.all([run('kubeadm'), run('live'), run('browser')])),
]);

const passed = sum(outcomes.map((outcome) => outcome.passed));
const failures = outcomes.flatMap((outcome) => outcome.failures).map((name) => `Failed: ${name}`);
const failed = failures.length + (flags['fail-on-skip'] ? skips.length : 0);
console.log(['', ...failures, ...skips, `${passed} passed, ${failed} failed`].join('\n'));
process.exitCode = failed > 0 ? 1 : 0;
