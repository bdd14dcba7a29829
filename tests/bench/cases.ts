// Scores the checks on a folder of cases: npm run bench:cases -- [FOLDER] [NAME-PATTERN]
import { CASES, casesIn, diagnoseFiles, mistakesIn, strayErrorsIn } from '@/tests/support/cases';

const [folder, pattern = ''] = process.argv.slice(2);
const cases = (folder ? casesIn(folder) : CASES).filter(({ name }) => name.match(pattern));
const results = [];
for (const { name, files, expected } of cases) {
  const report = await diagnoseFiles(files);
  const [mistakes, strays] = [mistakesIn(report, expected), strayErrorsIn(report, expected)];
  if (mistakes.length + strays.length > 0) console.log(`${name}: ${[...mistakes, ...strays].join('; ')}`);
  results.push({ healthy: !expected.first, right: mistakes.length === 0, strays });
}

const share = (some) => `${some.filter(({ right }) => right).length} of ${some.length}`;
console.log(
  `Faults with the right first finding and nodes: ${share(results.filter(({ healthy }) => !healthy))}`,
);
console.log(`Healthy cases left quiet: ${share(results.filter(({ healthy }) => healthy))}`);
console.log(`Other unexplained errors: ${results.flatMap(({ strays }) => strays).length}`);
