import { parse, TomlError } from 'smol-toml';
import type { Found } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { parseYaml } from '@/lib/parse/yaml';
import { textOf, withoutProse } from './shown-files';

/** One key of a config file. Each is parsed alone, so that grep, prose or a fault elsewhere does not lose it. */
export interface ConfigEntry {
  key: string;
  value: unknown;
  line: Line;
  /** The TOML table that it is in, when that is shown. */
  table?: string;
}

const YAML_KEY = /^\s*["']?([\w-]+)\+?["']?\s?:(?:\s|$)/;
const YAML_LINE = /^(?:\s|#|-|[\]}]|["']?[\w./+-]+["']?\s?:(?:\s|$))/;
const TOML_KEY = /^\s*["']?([\w-]+)["']?\s*=/;
const TOML_TABLE = /^\s*\[(.+)\]\s*(?:#|$)/;
const TOML_LINE = /^\s*(?:#|[[\]"']|[\w.-]+\s*=)/;

const firstValue = (document: unknown): unknown =>
  typeof document === 'object' && document !== null ? Object.values(document)[0] : undefined;

/** A line and those after it that belong to its value. */
function withFollowing(lines: Line[], index: number, belongs: RegExp): Line[] {
  let end = index + 1;
  while (end < lines.length && belongs.test(lines[end]?.text ?? '')) end++;
  return lines.slice(index, end);
}

export function yamlEntries(lines: Line[], isWanted: (key: string) => boolean): ConfigEntry[] {
  return lines.flatMap((line, index) => {
    const key = YAML_KEY.exec(line.text)?.[1];
    if (!key || !isWanted(key)) return [];
    const hasValue = !/:\s*(?:#|\[?$)/.test(line.text);
    const own = hasValue ? [line] : withFollowing(lines, index, /^\s*(?:- |#|\]$|$)|^\s+[^\s:]+$/);
    const text = own.map((part, position) => (position > 0 ? ' ' : '') + part.text.trim()).join('\n');
    return [{ key, value: firstValue(parseYaml(text).document), line }];
  });
}

function parseToml(text: string): { document?: unknown; badLine?: number } {
  try {
    return { document: parse(text) };
  } catch (error) {
    return { badLine: error instanceof TomlError ? error.line : 1 };
  }
}

export function tomlEntries(lines: Line[], isWanted: (key: string) => boolean): ConfigEntry[] {
  let table: string | undefined;
  return lines.flatMap((line, index) => {
    table = TOML_TABLE.exec(line.text)?.[1] ?? table;
    const key = TOML_KEY.exec(line.text)?.[1];
    if (!key || !isWanted(key)) return [];
    const isOpen = line.text.includes('[') && !line.text.includes(']');
    const own = isOpen ? withFollowing(lines, index, /^\s*(?:["'][^=]*$|[#\]]|$)/) : [line];
    return [{ key, value: firstValue(parseToml(textOf(own)).document), line, table }];
  });
}

/** Takes the lines of a whole YAML file as read, and reports a fault in its syntax. */
export function checkYaml(found: Found, title: string, lines: Line[]): void {
  const own = withoutProse(lines, YAML_LINE);
  // A paste that lost its indentation repeats keys.
  const { error } = parseYaml(textOf(own), { firstLine: own[0]?.number, lastKeyWins: true });
  if (error) found.problem(`${title} is not valid YAML (${error})`, own[0]);
  found.use(own);
}

export function checkToml(found: Found, title: string, lines: Line[]): void {
  const own = withoutProse(lines, TOML_LINE);
  if (own.length === 0) return;
  const { badLine } = parseToml(textOf(own));
  if (badLine) found.problem(`${title} is not valid TOML`, own[badLine - 1]);
  found.use(own);
}
