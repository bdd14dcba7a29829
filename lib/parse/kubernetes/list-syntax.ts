/** Finds the items of a list in its text, without parsing the list, so that each can be parsed alone. */
import { endOfJson, endOfYaml, parseJson, type Document } from '@/lib/parse/documents';
import { parseObjectYaml, parseYaml, type ParsedDocument } from '@/lib/parse/yaml';

const JSON_TYPE = String.raw`"(?:apiVersion|kind)":\s*"[^"\n]{1,200}",\s*`;
const JSON_METADATA = String.raw`"metadata":\s*\{[^{}]{0,2000}\},\s*`;
const YAML_KIND = String.raw`(?:kind: \w*List\n)?`;
const YAML_METADATA = String.raw`(?:metadata:.*\n(?: .*\n){0,8})?`;

/** A list at the margin, up to its first item. */
const LIST_HEAD = new RegExp(
  String.raw`^\{\s*(?:${JSON_TYPE}){1,2}(?:${JSON_METADATA})?"items":\s*\[(?=\s*?(?:\n(?<json>[ \t]*))?\{)|` +
    String.raw`^${YAML_KIND}apiVersion: \S+\n${YAML_KIND}${YAML_METADATA}items:\n(?=(?<yaml> *)- )`,
  'm',
);

export interface ListSyntax {
  format: Document['format'];
  /** The list's text before its first item. */
  head: string;
  /** Makes a list without items of `head`. */
  closing: string;
  /** Where the item that follows `at` starts; "end" after the last, and undefined for anything else. */
  nextItem(text: string, at: number, isFirst: boolean): number | 'end' | undefined;
  /** The text's length when the item goes on beyond it. */
  endOfItem(text: string, start: number): number;
  parseItem(source: string, line: number): ParsedDocument;
  /** Finds the next item or the list's end by indentation, which damage elsewhere leaves intact. */
  resumption: RegExp;
  /** The list's own fields, from `head` and the text after its items, and how much of that text they take. */
  frame(after: string, line: number): ParsedDocument & { length: number };
}

const BETWEEN_JSON_ITEMS = /\s*(?:(,?)\s*\{|(\]))/y;

function jsonSyntax(head: string, indent = ''): ListSyntax {
  return {
    format: 'JSON',
    head,
    closing: ']}',
    nextItem(text, at, isFirst) {
      BETWEEN_JSON_ITEMS.lastIndex = at;
      const [, comma, end] = BETWEEN_JSON_ITEMS.exec(text) ?? [];
      if (end) return 'end';
      return comma === ',' || (comma === '' && isFirst) ? BETWEEN_JSON_ITEMS.lastIndex - 1 : undefined;
    },
    endOfItem: endOfJson,
    parseItem: parseJson,
    resumption: new RegExp(
      indent ? String.raw`\n(?=${indent}\{|[ \t]{0,${indent.length - 1}}\S)` : String.raw`\n`,
      'g',
    ),
    frame(after, line) {
      const end = endOfJson(head + after, 0);
      return { ...parseJson((head + after).slice(0, end), line), length: end - head.length };
    },
  };
}

function yamlSyntax(head: string, indent: string): ListSyntax {
  const boundary = new RegExp(String.raw`\n(?=${indent}-\s|[^\s#])`, 'g');
  return {
    format: 'YAML',
    head,
    closing: '',
    nextItem: (text, at) =>
      /^-\s/.test(text.slice(at, at + indent.length + 2).replace(indent, '')) ? at : 'end',
    endOfItem(text, start) {
      boundary.lastIndex = start;
      return boundary.test(text) ? boundary.lastIndex : text.length;
    },
    parseItem(source, firstLine) {
      const { document, error } = parseObjectYaml(source, firstLine);
      // The parser's strings are views of the text, and a fact that kept one would keep all of it.
      return Array.isArray(document) ? { document: structuredClone<unknown>(document[0]) } : { error };
    },
    resumption: boundary,
    frame(after, firstLine) {
      const end = endOfYaml(head + after, 0);
      const fields = parseYaml((head + after).slice(0, end), { firstLine, lastKeyWins: true });
      return { ...fields, length: end - head.length };
    },
  };
}

/** The first list that starts in a text, and has items. */
export function listIn(text: string): { start: number; syntax: ListSyntax } | undefined {
  const found = LIST_HEAD.exec(text);
  if (!found) return undefined;
  const { json, yaml } = found.groups ?? {};
  return {
    start: found.index,
    syntax: yaml === undefined ? jsonSyntax(found[0], json) : yamlSyntax(found[0], yaml),
  };
}
