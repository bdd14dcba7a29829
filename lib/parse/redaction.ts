/** What tools and people put in the place of a value that they hide. */

const WORDS = 'redacted|hidden|masked|removed|censored|obfuscated|omitted|scrubbed|sanitized';

const REDACTED = new RegExp(
  String.raw`\*|<[^<>]{1,80}>|\b(?:${WORDS})\b|xxx|(?:^|[.:])(?:x+|[?#_]+)(?:[.:/]|$)|^a\.b\.c\.d|^x-(?:ipv[46]|mac)-`,
  'i',
);

/** Ask this only of a value that should be an address or an id: prose has such words too. */
export const isRedacted = (value: string): boolean => REDACTED.test(value);

const NOT_PLAIN = new RegExp(String.raw`([:-] )(?:\*[*.][*.\w]*|\[(?:${WORDS})\])`, 'gi');

/** Unquoted in YAML, stars would be an alias, and brackets a list. */
export const withPlainRedactions = (yaml: string): string => yaml.replace(NOT_PLAIN, '$1REDACTED');
