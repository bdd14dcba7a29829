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
import { runPlaywright, runVitest, type Tally } from './test-runners';
import { sum } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

interface Tier {
  name: string;
  needs: Need[];
  run(): Tally;
}

const KUBEADM_LAB = [ROOT, CGROUP_V1, API_LAB, HOSTS_LAB, COLLECTOR_LAB];

const TIERS: Tier[] = [
  { name: 'unit', needs: [], run: () => runVitest('unit') },
  {
    name: 'live',
    needs: [USER_NAMESPACES, API_LAB, COLLECTOR_LAB, INSTALL_LAB],
    run: () => runVitest('live'),
  },
  { name: 'package', needs: [API_LAB, INSTALL_LAB], run: () => runVitest('package') },
  { name: 'kubeadm', needs: KUBEADM_LAB, run: () => runVitest('kubeadm') },
  { name: 'browser', needs: [API_LAB, CHROMIUM], run: () => runPlaywright('browser') },
  { name: 'wizard', needs: [...KUBEADM_LAB, CHROMIUM], run: () => runPlaywright('wizard') },
];

const { values: flags } = parseArgs({ options: { 'fail-on-skip': { type: 'boolean' } } });

function obtain(need: Need): boolean {
  if (need.isMet()) return true;
  if (!need.install) return false;
  console.log(`Installing ${need.what}…`);
  return succeeds(need.install) && need.isMet();
}

runOrExit('tsx scripts/build.ts --if-changed');

const tallies: Tally[] = [];
const skips: string[] = [];
for (const { name, needs, run } of TIERS) {
  const missing = needs.find((need) => !obtain(need));
  if (missing) {
    skips.push(`Skipped the ${name} tests, which need ${missing.what}: ${missing.howToGet}.`);
    continue;
  }
  console.log(`\n── ${name} tests ──`);
  const tally = run();
  tallies.push(tally);
  if (tally.skipped > 0) skips.push(`Skipped ${count(tally.skipped, `${name} test`)}.`);
}

const passed = sum(tallies.map((tally) => tally.passed));
const failed = sum(tallies.map((tally) => tally.failed)) + (flags['fail-on-skip'] ? skips.length : 0);
console.log(['', ...skips, `${passed} passed, ${failed} failed`].join('\n'));
process.exitCode = failed > 0 ? 1 : 0;
