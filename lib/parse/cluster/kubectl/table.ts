import { requestFor, type Request } from './request';
import type { FactTypes } from '@/lib/evidence/facts';
import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

type Listed = 'node' | 'pod' | 'daemonSet';

export interface Table<K extends Listed> {
  kind: K;
  header: RegExp;
  /** How a row starts, whether or not the rest of it is intact. */
  rowStart: RegExp;
  /** `announced`: a header or a command says that this is such a table, so a short row is no prose. */
  row(words: string[], announced: boolean): FactTypes[K] | undefined;
}

export const AGE = /^(?:(?:\d{1,5}[smhdy]){1,2}|<unknown>|<invalid>)$/;
const NONE_FOUND = /^\s*No resources found/;
const LONGEST_ROW = 2000;

export const wordsOf = (text: string): string[] => text.slice(0, LONGEST_ROW).trim().split(/\s+/);

export function shortAge(age: string): number | undefined {
  const [matched, minutes = 0, seconds = 0] = /^(?:(\d)m)?(?:(\d+)s)?$/.exec(age) ?? [];
  return matched ? Number(minutes) * 60 + Number(seconds) : undefined;
}

/** kubectl puts the kind before each name when it lists several kinds. */
export const withoutKind = (name: string, kind: RegExp): string =>
  kind.test(name.slice(0, Math.max(0, name.indexOf('/')))) ? name.slice(name.indexOf('/') + 1) : name;

function claimWhole(kind: Listed, request: Request | undefined, found: Found): void {
  if (!request?.narrowed) found.whole(kind, kind === 'node' ? undefined : request?.namespace);
}

/** Reads the rows of one kind of `kubectl get` table, wherever they stand, and returns them. */
export function readTable<K extends Listed>(table: Table<K>, section: Section, found: Found) {
  const asked = requestFor(section, table.kind);
  const request = asked?.verb === 'get' ? asked : undefined;
  const rows: { fact: FactTypes[K]; line: Line }[] = [];
  let header: Line | undefined;
  let [isDamaged, isEmpty] = [false, false];
  for (const line of found.unread) {
    const text = line.text.slice(0, LONGEST_ROW).trimStart();
    if (table.header.test(text)) found.use((header = line));
    else if (request && request.resources.length === 1 && NONE_FOUND.test(text)) {
      found.use(line);
      isEmpty = true;
    } else if (table.rowStart.test(text)) {
      const fact = table.row(wordsOf(text), Boolean(header ?? request));
      const previous = rows.at(-1)?.line ?? header;
      if (fact) rows.push({ fact: withNamespace(table.kind, fact, request), line });
      else if (previous?.number === line.number - 1) {
        isDamaged = true;
        found.problem('a row of the table is cut short or damaged', line);
      }
    }
  }
  for (const { fact, line } of rows) found.add(table.kind, fact, line);
  // With no command, only a NAMESPACE column says how far a listing of namespaced objects goes.
  const speaksForItself =
    section.commands.length === 0 &&
    rows.length > 1 &&
    header !== undefined &&
    (table.kind === 'node' || header.text.includes('NAMESPACE'));
  if (!isDamaged && (request ? rows.length > 0 || isEmpty : speaksForItself))
    claimWhole(table.kind, request, found);
  return rows;
}

const withNamespace = <T extends { name: string; namespace?: string }>(
  kind: Listed,
  fact: T,
  request: Request | undefined,
): T => (kind === 'node' ? fact : { ...fact, namespace: fact.namespace ?? request?.namespace });
