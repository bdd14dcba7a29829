import type { FileCopyFact } from '@/lib/evidence/facts/host';
import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { isWatched, normalPath } from './files';
import { baseName, markMatching, wordAfter } from './lines';

const VALUE_OPTIONS = { scp: /^-[cFiJloPS]$/, rsync: /^(?:-\w*e|--rsh|--rsync-path|--exclude|--include)$/ };

function placeOf(operand: string): { host?: string; path: string } {
  const [, host, path = operand] = /^(?:[^@/:]+@)?(\[[\da-f:]+\]|[^@/:]+):(.*)$/.exec(operand) ?? [];
  return { host: host?.replace(/[[\]]/g, ''), path: normalPath(path) };
}

/** The path that says what the file is: its source's, or else its target's when it went by way of a laptop. */
function fileOf(source: string, target: string): string | undefined {
  const name = baseName(source);
  const isFolder = !baseName(target).includes('.') && baseName(target) !== name;
  const paths = [source.replace(/\/[^/]*[*{][^/]*$/, ''), isFolder ? `${target}/${name}` : target];
  return paths.find(isWatched);
}

function secureCopies({ program, args }: Command): FileCopyFact[] {
  if (program !== 'scp' && program !== 'rsync') return [];
  const takesValue = VALUE_OPTIONS[program];
  const places = args
    .filter((word, index) => !word.startsWith('-') && !takesValue.test(args[index - 1] ?? ''))
    .map(placeOf);
  const target = places.pop();
  return places.flatMap((source) => {
    const file = target && fileOf(source.path, target.path);
    return file && source.host !== target.host ? [{ file, from: source.host, to: target.host }] : [];
  });
}

function ansibleCopies({ program, args }: Command): FileCopyFact[] {
  if (program !== 'ansible' || !/(?:^|\.)(?:copy|synchronize)$/.test(wordAfter(args, '-m') ?? '')) return [];
  const parameter = (name: string) =>
    new RegExp(String.raw`\b${name}=(\S+)`).exec(wordAfter(args, '-a') ?? '')?.[1] ?? '';
  const file = fileOf(normalPath(parameter('src')), normalPath(parameter('dest')));
  const pattern = args.find(
    (word, index) =>
      !word.startsWith('-') && !/^(?:-[imaueflM]|--inventory|--user)$/.test(args[index - 1] ?? ''),
  );
  return file && pattern ? pattern.split(/[,:]/).map((to) => ({ file, to })) : [];
}

export const fileCopy: Format = {
  name: 'file copy',
  read(section, found) {
    const copies = section.commands.flatMap((command) => [
      ...secureCopies(command),
      ...ansibleCopies(command),
    ]);
    const failed = () => section.lines.some(({ text }) => /^(?:scp|rsync|ssh): |^lost connection/.test(text));
    if (copies.length === 0 || failed()) return;
    // A host in a variable is not known.
    for (const copy of copies) if (!`${copy.from}${copy.to}`.includes('$')) found.add('fileCopy', copy);
    markMatching(found, /^\S+\s+100%\s/);
  },
};
