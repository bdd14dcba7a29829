import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Evidence } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import { renderCsv } from '@/lib/report/csv';
import { readExport, writeExport } from '@/lib/report/export-file';
import { renderMarkdown } from '@/lib/report/markdown';
import { maskedSnapshot } from '@/lib/report/masked-snapshot';
import { PSEUDONYMS_NOTICE } from '@/lib/report/pseudonyms/notice';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import { mapStrings } from '@/lib/util/strings';
import { CASES, evidenceOfFiles } from '@/tests/support/cases';
import { buildCluster } from '@/tests/support/cluster';
import { diagnose } from '@/tests/support/diagnose';
import { loseCniConfig } from '@/tests/support/faults';
import { hostReports } from '@/tests/support/host-reports';
import { LEAKS, PRIVATE, SECRET } from '@/tests/support/leaks';
import { NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';
import recorded from '@/examples/all-ready-but-broken/recorded.json';

const reportOf = (evidence: Evidence) => analyse(evidence, { now: new Date(NOW) });
const findingsOf = ({ findings }) =>
  findings
    .map((f) => [f.check, f.severity, f.certainty, f.nodes.length, f.causedBy?.split(':')[0]].join())
    .sort();

/** A link, the HTML file and the report's JSON hold the report as JSON, and a snapshot file the evidence too. */
function outputsOf(evidence: Evidence) {
  const report = reportOf(evidence);
  return {
    report,
    text: [JSON.stringify([evidence, report]), renderMarkdown(report), renderCsv(report)].join('\n'),
  };
}

const leaksIn = (text: string, pattern: RegExp) => {
  const at = text.search(pattern);
  return at < 0 ? undefined : text.slice(Math.max(0, at - 20), at + 20);
};

function expectHidden(evidence: Evidence, about: string) {
  const shared = maskedSnapshot({ evidence, report: reportOf(evidence) });
  expect.soft(leaksIn(JSON.stringify(shared), SECRET), about).toBeUndefined();
  const { report, text } = outputsOf(pseudonymise(evidence, 'a key'));
  expect.soft(leaksIn(text, PRIVATE), about).toBeUndefined();
  expect.soft(findingsOf(report), about).toEqual(findingsOf(shared.report));
}

it.each(LEAKS)('$name keeps its findings, and gives away no secret and no name', ({ name, text }) => {
  const evidence = evidenceOf(text);
  expect(leaksIn(outputsOf(evidence).text, SECRET)).toBeUndefined();
  expectHidden(evidence, name);
});

describe('whatever is planted', () => {
  const plant = fc.constantFrom(
    ...['zorblax', 'Zorblax7', 'ZORBLAX', 'myZorblaxApp', 'zorblaxé'],
    ...['quuxcorp.com', '.quuxcorp.co.uk', '*.k8s.quuxcorp.digital', 'db.quuxcorp.private.8472'],
    ...['24.24.44.7', '24.24.44.7.8472', 'ec2-24-24-44-7', '::ffff:24.24.44.7', 'enx00e04c68a1b7'],
    ...['password=CANARY', 'https://jo:a/CANARY@10.0.0.8', 'ghp_CANARY0123456789abcdefghijklmnopqrst'],
  );
  const joint = fc.constantFrom(' ', '-', '/', '_', '=', ':', ',');
  const plants = fc.sample(fc.tuple(joint, plant), { seed: 7, numRuns: 997 }).map((pair) => pair.join(''));
  let drawn = 0;
  const next = () => plants[drawn++ % plants.length];

  const cluster = buildCluster({ nameOf: (index) => `zorblax-${index}.quuxcorp.com` });
  loseCniConfig(cluster.nodes[1]);
  const live = { name: 'objects', files: [{ name: 'dump.json', text: cluster.dump() }] };
  const hosts = { name: 'host reports', files: [...live.files, ...hostReports(cluster)] };
  const inputs = [...CASES, live, hosts];

  const parsed = Promise.all(inputs.map(({ files }) => evidenceOfFiles(files)));

  it('in the words and lines of an input stays out of what is shared, and the findings stay the same', async () => {
    const all = await parsed;
    const seen = new Set<string>();
    for (const [index, { name, files }] of inputs.entries()) {
      // The cases that bring a new format or kind of fact stand for the rest.
      const kinds = all[index].sources.flatMap(({ parts = [] }) => parts.flatMap(({ formats }) => formats));
      const known = seen.size;
      for (const kind of [...kinds, ...all[index].observations.map((each) => each.kind)]) seen.add(kind);
      if (seen.size === known && index < CASES.length) continue;
      // A plant after one word in nine leaves most lines readable to their parser.
      let at = index;
      for (const place of [/(?<=[a-z]{3})(?=[\s"/])/gi, /(?<=\S.{40})$/gm]) {
        const planted = files.map((file) => ({
          name: file.name.replace(/[^/]+$/, 'zorblax-$&'),
          text: file.text.replace(place, () => (place.multiline || at++ % 9 === 0 ? next() : '')),
        }));
        expectHidden(await evidenceOfFiles(planted), name);
      }
    }
  });

  it('in every string and key of the evidence, or in a fact of a new kind, is replaced', async () => {
    const observations = [...(await parsed), recorded as Evidence].flatMap(
      (evidence) => evidence.observations,
    );
    const samples = new Map<string, string>();
    for (const { kind, origin, facts } of observations)
      mapStrings(
        [origin, facts],
        (text, field) => samples.set(`${kind} ${field} ${text.length % 4}`, text) && text,
      );
    const facts = [...samples].map(([key, text]) => ({
      [key + next()]: [text + next(), `${next()} ${text}`],
    }));
    const later = { kind: 'later', origin: observations[0].origin, whole: false, facts };
    const hidden = pseudonymise({ sources: [], observations: [later] } as unknown as Evidence, 'a key');
    expect(facts.length).toBeGreaterThan(500);
    expect(leaksIn(JSON.stringify(hidden), PRIVATE)).toBeUndefined();
  });
});

describe('a quote under pseudonyms', () => {
  const LEAD = 'failed to run Kubelet: ';
  function quoted(words: string) {
    const { findings } = reportOf(
      pseudonymise(evidenceOf(`Mar 10 09:00:01 larch kubelet[4]: ${LEAD}${words}`), 'a key'),
    );
    return findings[0].evidence[0].text.split(LEAD)[1];
  }

  it.each([
    'Get "https://10.0.0.1:6443/api/v1/namespaces/kube-system/pods?timeout=10s": context deadline exceeded',
    'open /var/lib/kubelet/pki/kubelet-client-current.pem: no such file or directory',
    'NetworkReady=false reason:NetworkPluginNotReady on enp0s31f6 since 2025-01-14T14:00:02.870Z, for 5m30s',
    'registry.k8s.io/pause:3.9 from [fd00:abcd::1]:5000 with net.bridge.bridge-nf-call-iptables',
  ])('keeps %j', (words) => expect(quoted(words)).toBe(words));

  it.each([
    ['lookup kube.quuxcorp.com for kube-system', 'lookup kube.site1.example for kube-system'],
    ['larch.quuxcorp.co.uk is not *.quuxcorp.co.uk', 'host1.site1.example is not *.site1.example'],
    ['lookup cloud-network.io', 'lookup site1.example'],
    ['pod "garden/zorblax" is in garden now', 'pod "name1/name2" is in name1 now'],
    ['open /home/mark/kubelet.conf', 'open /home/name1/kubelet.conf'],
  ])('turns %j into %j', (words, hidden) => expect(quoted(words)).toBe(hidden));

  it.each([
    'fe80::2e0:4cff:fe68:a1b7',
    '2a01:4f8:c0c:1::7.8472',
    '00-e0-4c-68-a1-b7',
    '10.44.24.24.in-addr.arpa',
    'http://10.0.0.1/24.44.24.7',
  ])('hides what %s tells', (words) => expect(quoted(words)).not.toMatch(/a1-?b7|4f8|44\.24/));
});

it('says that it holds pseudonyms, in Markdown and in a snapshot file, and only then', () => {
  const original = evidenceOf(LEAKS[0].text);
  const evidence = pseudonymise(original, 'a key');
  const imported = readExport(writeExport({ evidence, report: reportOf(evidence), label: null }));
  expect([imported.report.pseudonyms, reportOf(imported.evidence).pseudonyms]).toEqual([true, true]);
  expect(renderMarkdown(imported.report)).toContain(PSEUDONYMS_NOTICE);
  expect(outputsOf(original).text).not.toMatch(/pseudonym/);
});

it('writes no control character of a name into a CSV', () => {
  const csv = renderCsv(diagnose(() => {}, { nameOf: (index) => `\u001b[2Jnode\n${index}` }));
  expect(csv).toContain(String.raw`\u001b[2Jnode 0`);
  expect(csv.replaceAll('\r\n', '')).not.toMatch(/\p{Cc}/u);
});
