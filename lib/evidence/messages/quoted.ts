/** A quotation mark, behind the backslashes of any number of nested messages. */
const QUOTE = String.raw`\\{0,3}["']`;

/** A pattern in which a plain `"` stands for any such mark. */
export const quoted = (pattern: string): RegExp => new RegExp(pattern.replaceAll('"', QUOTE));
