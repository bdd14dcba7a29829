import { CORE_SCHEMA, load, Type, YAMLException } from 'js-yaml';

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
