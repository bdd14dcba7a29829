import { newlinesIn } from './transcript/host-report';
import { parseObjectYaml, type ParsedDocument } from './yaml';

export interface Document extends ParsedDocument {
  format: 'JSON' | 'YAML';
  /** Not masked. */
  source: string;
  line: number;
  lastLine: number;
}

interface Span {
  format: Document['format'];
  start: number;
  end: number;
}

/** A key at the margin. Prose has colons too, but goes on for several words, or starts with a capital. */
const YAML_KEY = String.raw`(?:[a-z][\w.-]{0,80}|[A-Z][a-z]{1,30}[A-Z]\w{0,50}|[A-Z]\w{0,80}(?=:\n +[a-z]\w{0,80}:)):(?=\s|$)(?! {1,8}\w\S{0,200} [^\s#]{1,200} [^\s#])`;
/** The start of a JSON object or list of objects, or a YAML key. */
const DOCUMENT_START = new RegExp(String.raw`^[ \t]*(?<json>(?:\[\s*)?\{\s*")|^${YAML_KEY}`, 'gm');
const APPENDED_JSON = /[ \t]*(?:\[\s*)?\{\s*"/y;
const YAML_BOUNDARY = new RegExp(String.raw`^apiVersion:|^(?!${YAML_KEY}|-\s|[\s#\]}]|$)`, 'gm');
const KUBERNETES_KEY = {
  JSON: /"(apiVersion|kind|serverVersion|resourceVersion|nodeInfo)"/,
  YAML: /^(apiVersion|kind|serverVersion|- apiVersion|- metadata| {2,4}nodeInfo):/m,
};

function matchAt(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [34, 92, 91, 93, 123, 125];

/** The text's length when the value does not end in it. */
export function endOfJson(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === BACKSLASH) at++;
    else if (code === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++;
    else if ((code === CLOSE_OBJECT || code === CLOSE_ARRAY) && --depth === 0) return at + 1;
  }
  return text.length;
}

/** `kubectl get -o yaml >> file` leaves no separator: a second `apiVersion` starts the next document. */
export function endOfYaml(text: string, start: number): number {
  const first = matchAt(YAML_BOUNDARY, text, start);
  const boundary = first?.[0] === 'apiVersion:' ? matchAt(YAML_BOUNDARY, text, first.index + 1) : first;
  return boundary?.index ?? text.length;
}

/** A list of objects with nothing around it. */
export const isBareYamlList = (text: string): boolean =>
  /^- (?:apiVersion|metadata):/.test(text) && !/^[^\s#-]/m.test(text);

function spanAfter(text: string, from: number): Span | undefined {
  if (from === 0 && isBareYamlList(text)) return { format: 'YAML', start: 0, end: endOfYaml(text, 0) };
  if (matchAt(APPENDED_JSON, text, from)) return { format: 'JSON', start: from, end: endOfJson(text, from) };
  const found = matchAt(DOCUMENT_START, text, from);
  if (!found) return undefined;
  const start = found.index;
  return found.groups?.json
    ? { format: 'JSON', start, end: endOfJson(text, start) }
    : { format: 'YAML', start, end: endOfYaml(text, start) };
}

export const CUT_SHORT = 'it is cut short';

/** The parser's own message would quote the text, which may hold a secret. */
export function parseJson(text: string, firstLine: number): ParsedDocument {
  try {
    return { document: JSON.parse(text) };
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const isCutShort =
      /end of JSON|Unterminated/.test(String(error)) || Number(position) >= text.trimEnd().length;
    if (isCutShort) return { error: CUT_SHORT };
    const line = firstLine + newlinesIn(text.slice(0, Number(position ?? 0)));
    return { error: position ? `line ${line}` : `the document that starts on line ${line}` };
  }
}

/**
 * The documents in a text that look like Kubernetes objects, JSON and YAML alike. A damaged one does not
 * spoil those before it, and what lies between them, such as kubectl's warnings, is passed over.
 */
export function* documentsIn(text: string, startLine = 1): Generator<Document> {
  let firstLine = startLine;
  let counted = 0;
  for (let span = spanAfter(text, 0); span; span = spanAfter(text, span.end)) {
    const { format, start, end } = span;
    const source = text.slice(start, end);
    if (!KUBERNETES_KEY[format].test(source)) continue;
    firstLine += newlinesIn(text.slice(counted, start));
    counted = start;
    yield {
      format,
      source,
      line: firstLine,
      lastLine: firstLine + newlinesIn(source.trimEnd()),
      ...(format === 'JSON' ? parseJson(source, firstLine) : parseObjectYaml(source, firstLine)),
    };
  }
}
