import { expect, test } from 'vitest';
import { runChecks } from '@/lib/analysis/run';
import { machineCheck } from '@/lib/checks/machine-check';
import { buildTopology } from '@/lib/topology/topology';
import { CASES, evidenceOfFiles } from '@/tests/support/cases';
import { evidenceOf } from '@/tests/support/paste';

const checkThat = (parts) =>
  machineCheck({
    id: 'trial',
    couldShow: ({ facts }) => facts.on('swap').length > 0,
    describe: (group) => ({
      title: `${group[0].name} leads`,
      effect: '',
      settle: { text: 'Look again.' },
      fix: { steps: [] },
    }),
    ...parts,
  });

function reachableFrom(value, seen = new Set()) {
  if (typeof value !== 'object' || !value || seen.has(value)) return seen;
  seen.add(value);
  const inside = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  for (const each of inside) reachableFrom(each, seen);
  return seen;
}

test('a look is given frozen views that lead to no other machine, Node or host', async () => {
  let looked = 0;
  for (const { name, files } of CASES.filter((_, at) => at % 4 === 0)) {
    const topology = buildTopology(await evidenceOfFiles(files));
    const views = [];
    runChecks([checkThat({ look: (...given) => void views.push(given) })], topology);
    for (const [machine, cluster] of views) {
      const reached = reachableFrom([machine, cluster]);
      const others = topology.machines.all.filter((other) => other !== machine);
      const theirs = others.flatMap((other) => [other, other.node, other.host && other.facts, ...other.pods]);
      expect(
        [topology.facts, ...theirs].filter((part) => reached.has(part)),
        name,
      ).toEqual([]);
      expect([machine, cluster].map(Object.isFrozen)).toEqual([true, true]);
      looked += others.length;
    }
  }
  expect(looked).toBeGreaterThan(200);
});

const swapOn = (...prompts: string[]) =>
  buildTopology(
    evidenceOf(
      prompts
        .map((prompt) => `${prompt} swapon --show\nNAME TYPE SIZE USED PRIO\n/swap.img file 2G 0B -2\n`)
        .join(''),
    ),
  );
const HOSTS = ['root@w1:~#', 'root@w2:~#', 'root@w3:~#'];

function findingsOf(faults, prompts = HOSTS) {
  const look = ({ name }) => faults[name] && { quotes: [], ...faults[name] };
  return runChecks([checkThat({ look })], swapOn(...prompts)).findings.map(
    ({ title, nodes, certainty }) => `${nodes}: ${title}, ${certainty}`,
  );
}

test('machines with one kind of fault share a finding, which one proof settles', () => {
  expect(findingsOf({ w1: { likely: true }, w2: {}, w3: { kind: 'other', likely: true } })).toEqual([
    'w1,w2: w2 leads, certain',
    'w3: w3 leads, likely',
  ]);
});

test('a host with no name is blamed only when no other is', () => {
  const prompts = ['$', ...HOSTS];
  expect(findingsOf({ 'unnamed host': {}, w1: {} }, prompts)).toEqual(['w1: w1 leads, certain']);
  expect(findingsOf({ 'unnamed host': {} }, prompts)).toHaveLength(1);
});

test.each([
  ['passed', {}],
  ['needs-evidence', { couldShow: () => false }],
  ['not-applicable', { couldShow: () => false, needs: null }],
  ['not-applicable', { appliesTo: () => false }],
])('with no fault, the outcome is %s', (outcome, parts) => {
  const { results } = runChecks([checkThat({ look: () => undefined, ...parts })], swapOn(...HOSTS));
  expect(results).toMatchObject([{ outcome }]);
});
