const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

const quoteWord = (word: string): string =>
  PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A command for an operator to copy. Values come from evidence, so each becomes exactly one shell
 * word, and a list becomes one word for each item. Never put a value inside quotes of your own.
 */
export function sh(parts: TemplateStringsArray, ...values: (string | number | readonly string[])[]): string {
  const words = values.map((value) => [value].flat().map(String).map(quoteWord).join(' '));
  return String.raw({ raw: parts }, ...words);
}
