import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseFiles } from '@/lib/parse/files';
import { analyse } from '@/lib/report/analyse';
import type { Report } from '@/lib/report/report';
import { withSafeFixes } from './fix-rules';
import { NOW } from './objects';

const FOLDER = path.join(import.meta.dirname, '../fixtures/cases');

export interface CaseFile {
  name: string;
  text: string;
}

function filesOf(input: string): CaseFile[] {
  const entries = readdirSync(input, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return entries.map((entry) => {
    const file = path.join(entry.parentPath, entry.name);
    return { name: path.relative(input, file), text: readFileSync(file, 'utf8') };
  });
}

export const casesIn = (folder: string) =>
  readdirSync(folder).map((name) => ({
    name,
    files: filesOf(path.join(folder, name, 'input')),
    expected: JSON.parse(readFileSync(path.join(folder, name, 'expected.json'), 'utf8')),
  }));

/** Pastes written after public bug reports, each with its model-labelled answer. */
export const CASES = casesIn(FOLDER);

/** Several test files read every case as it is. That work is done once, and each gets its own copy of the result. */
function onceForEachCase<T>(work: (files: CaseFile[]) => Promise<T>) {
  const results = new Map<CaseFile[], Promise<T> | undefined>(CASES.map(({ files }) => [files, undefined]));
  return async (files: CaseFile[]): Promise<T> => {
    if (!results.has(files)) return work(files);
    const result = results.get(files) ?? work(files);
    results.set(files, result);
    return structuredClone(await result);
  };
}

export const evidenceOfFiles = onceForEachCase((files) =>
  parseFiles(files.map(({ name, text }) => ({ name, bytes: new TextEncoder().encode(text) }))),
);

export const diagnoseFiles = onceForEachCase(async (files) =>
  withSafeFixes(analyse(await evidenceOfFiles(files), { now: new Date(NOW) })),
);

const asSet = (names: string[]) => [...new Set(names)].sort().join(', ');

/** A label with no nodes accepts any. */
function mistakeAbout({ check, nodes, severity }, { findings }: Report): string[] {
  const raised = findings.filter(
    (found) => found.check === check && found.severity === (severity ?? found.severity),
  );
  if (raised.length === 0) return [`${check} is missing`];
  const blamed = asSet(raised.flatMap((found) => found.nodes));
  return nodes.length === 0 || blamed === asSet(nodes)
    ? []
    : [`${check} is on [${blamed}], not [${asSet(nodes)}]`];
}

/** What `mentions` and `neverMentions` are matched against, in any letter case. */
const wordsOf = ({ findings }: Report) =>
  findings
    .flatMap(({ title, effect, fix, evidence }) => [
      title,
      effect,
      fix.warning,
      ...fix.steps.flatMap(({ text, command }) => [text, command]),
      ...evidence.map(({ text }) => text),
    ])
    .filter(Boolean)
    .join('\n');

/** Where a report departs from a case's label. */
export function mistakesIn(
  report: Report,
  { first, also = [], never = [], shows = {}, mentions = [], neverMentions = [] },
): string[] {
  const isMentioned = (pattern: string) => new RegExp(pattern, 'i').test(wordsOf(report));
  const top = report.findings.find(({ severity }) => severity !== 'info')?.check;
  const drawn = report.nodes.map(({ name }) => name);
  const leader = report.etcd.members.find((member) => member.leader)?.name;
  return [
    ...(top === first?.check
      ? first
        ? mistakeAbout(first, report)
        : []
      : [`${top ?? 'nothing'} is first, not ${first?.check ?? 'nothing'}`]),
    ...also.flatMap((label) => mistakeAbout(label, report)),
    ...report.findings.flatMap(({ check }) => (never.includes(check) ? `${check} was raised` : [])),
    ...mentions.flatMap((pattern) => (isMentioned(pattern) ? [] : `/${pattern}/ is not mentioned`)),
    ...neverMentions.flatMap((pattern) => (isMentioned(pattern) ? `/${pattern}/ is mentioned` : [])),
    ...(shows.nodes ?? []).flatMap((name) => (drawn.includes(name) ? [] : `${name} is not drawn`)),
    ...(shows.etcdLeader && shows.etcdLeader !== leader ? [`etcd's leader is ${leader}`] : []),
    ...(shows.podRange && !report.network.podRanges.includes(shows.podRange)
      ? ['the pod range is wrong']
      : []),
    ...(JSON.stringify(report).includes('canary-') ? ['a planted secret is shown'] : []),
  ];
}

/** Errors that neither the label names nor another finding explains. */
export function strayErrorsIn({ findings }: Report, { first, also = [] }): string[] {
  const labelled = [first, ...also].map((label) => label?.check);
  return findings
    .filter(({ severity, causedBy, check }) => severity === 'error' && !causedBy && !labelled.includes(check))
    .map(({ id }) => `${id} stands alone`);
}
