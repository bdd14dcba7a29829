import type { Line } from '@/lib/parse/transcript/section';

/** One assignment of a unit or an env file, with its continuation lines. */
export interface Statement {
  name: string;
  /** The value, line by line. */
  parts: { text: string; line: Line }[];
  line: Line;
  /** Its last line promises another. */
  isCut: boolean;
}

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_]\w{0,80})\s{0,8}=\s*(.*)/;

const hasOpenQuote = (text: string) => text.split('"').length % 2 === 0;

/** Web pages put an empty line after each line, and systemd allows comments among them. */
export function statementsIn(lines: readonly Line[]): Statement[] {
  const statements: Statement[] = [];
  let inQuotes = false;
  for (const line of lines) {
    const trimmed = line.text.trimStart();
    if (trimmed === '' || /^[#;]/.test(trimmed)) continue;
    const [, name, value = ''] = ASSIGNMENT.exec(trimmed) ?? [];
    const open = statements.at(-1);
    // Lines in quotes need no backslash, but a quote that is never closed must not swallow the rest.
    const continues = open?.isCut && (open.parts.at(-1)?.text.endsWith('\\') || trimmed.startsWith('-'));
    if (open && continues) {
      open.parts.push({ text: trimmed, line });
      inQuotes = inQuotes !== hasOpenQuote(trimmed);
      open.isCut = inQuotes || trimmed.endsWith('\\');
    } else if (name) {
      inQuotes = hasOpenQuote(value);
      statements.push({
        name,
        parts: [{ text: value, line }],
        line,
        isCut: inQuotes || value.endsWith('\\'),
      });
    }
  }
  return statements;
}

export const linesOf = ({ parts }: Statement): Line[] => parts.map(({ line }) => line);

/** The value of a variable, without quotes or a trailing comment. */
export function valueOf({ parts }: Statement): string {
  const text = parts.map((part) => part.text.replace(/\\{1,2}$/, '')).join('');
  const [, quoted] = /^["'“‘]([^"'”’]*)/.exec(text) ?? [];
  return (quoted ?? text.replace(/\s#.*|;$/, '')).trim();
}
