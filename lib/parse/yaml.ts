import { CORE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { withPlainRedactions } from './redaction';

const mergeKey = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (key) => key === '<<' });

/** Unlike the default schema, this leaves times as text, as they are in JSON. */
const schema = CORE_SCHEMA.extend({ implicit: [mergeKey] });

export interface ParsedDocument {
  document?: unknown;
  /** Names the line and never quotes it, as it may hold a secret. */
  error?: string;
}

/** One YAML or JSON document. */
export function parseYaml(text: string, { firstLine = 1, lastKeyWins = false } = {}): ParsedDocument {
  try {
    return { document: load(text, { schema, json: lastKeyWins }) };
  } catch (error) {
    if (!(error instanceof YAMLException)) return { error: 'it is nested too deeply' };
    const [reason] = error.reason.split(/ ["!]/);
    return { error: error.mark ? `line ${error.mark.line + firstLine}: ${reason}` : reason };
  }
}

/** Twice in one mapping, these show two objects that ran together. */
const IDENTITY = /^[\s-]*(?:apiVersion|kind|metadata|items|spec|status|name):/;

/** Kubernetes objects, which may be redacted. Of a key that is given twice the last counts, as it does for kubectl. */
export function parseObjectYaml(source: string, firstLine: number): ParsedDocument {
  const text = withPlainRedactions(source);
  const strict = parseYaml(text, { firstLine });
  const repeatedOn = /^line (\d+): duplicated/.exec(strict.error ?? '')?.[1];
  if (!repeatedOn || IDENTITY.test(text.split('\n')[Number(repeatedOn) - firstLine] ?? '')) return strict;
  return parseYaml(text, { firstLine, lastKeyWins: true });
}
