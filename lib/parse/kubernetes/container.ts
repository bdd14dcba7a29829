import { parse as parseShell, type ParseEntry } from 'shell-quote';
import { z } from 'zod';
import { listOf, maybe, text } from './values';

const reference = maybe(z.object({ name: maybe(text) }));

export const container = z.object({
  name: text,
  image: maybe(text),
  command: listOf(text),
  args: listOf(text),
  env: listOf(
    z.object({ name: text, value: maybe(text), valueFrom: maybe(z.object({ configMapKeyRef: reference })) }),
  ),
  envFrom: listOf(z.object({ configMapRef: reference })),
});

export type Container = z.infer<typeof container>;

/** All of them, secrets included: pick from the result by name. */
export const literalEnv = ({ env }: Container): Record<string, string> =>
  Object.fromEntries(env.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));

export function withoutRegistry(image: string): string {
  const [reference = ''] = image.replace(/^[^/]*([.:][^/]*|localhost)\//, '').split('@');
  return reference;
}

export const versionOf = ({ image = '' }: Container): string | undefined =>
  /:(v?\d+\.\d+[^:/]*)$/.exec(withoutRegistry(image))?.[1];

function shellWords(script: string): ParseEntry[] {
  // shell-quote reads one line: to it a newline is a space, and a comment runs to the very end.
  const oneLine = script
    .replace(/\\\r?\n/g, ' ')
    .replace(/(^|[ \t])#.*$/gm, '')
    .replace(/\r?\n/g, ' ; ');
  try {
    return parseShell(oneLine, (name) => `$${name}`);
  } catch {
    return [];
  }
}

function commandsOfScript(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const entry of shellWords(script)) {
    if (typeof entry === 'string') commands.at(-1)?.push(entry);
    else if ('pattern' in entry) commands.at(-1)?.push(entry.pattern);
    else commands.push([]);
  }
  return commands;
}

/** The words of the container's command or, under `sh -c`, of each command in its script. */
export function commandsOf({ command, args }: Container): string[][] {
  const words = [...command, ...args];
  const shell = words.findIndex((word) => /(^|\/)(ba|da|a)?sh$/.test(word));
  const option = words.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  return shell >= 0 && option > shell ? commandsOfScript(words[option + 1] ?? '') : [words];
}
