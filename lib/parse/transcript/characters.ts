/** Those that programs write when they escape text. Numbers cover the rest. */
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", nbsp: ' ' };
const ENTITY = /&(?:(lt|gt|amp|quot|apos|nbsp)|#(\d{2,4}|x[\da-f]{2,4}));/gi;
const TYPESET = /[\u00ad\u2000-\u2026\u2212\u3000\ufb00-\ufb06]/;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Among plain quotes, another kind is content: a string's own, or the very mistake in a config file. */
function withQuotes(text: string, plain: string, standIn: RegExp): string {
  const standIns = count(text, standIn);
  return standIns > 0 && standIns >= text.split(plain).length ? text.replace(standIn, plain) : text;
}

function unescaped(text: string): string {
  const hasQuotes = withQuotes(text, '"', /&(?:quot|#34|#x22);/g) === text && text.includes('"');
  return text.replace(ENTITY, (entity, name?: string, code?: string) => {
    const plain = name ? ENTITIES[name.toLowerCase()] : String.fromCodePoint(Number(`0${code}`));
    return !plain || plain < ' ' || (plain === '"' && hasQuotes) ? entity : plain.replace('\u00a0', ' ');
  });
}

/** The characters that a program printed, before a web page escaped them or a word processor set them. */
export function asPrinted(escaped: string): string {
  const text = escaped.includes('&') ? unescaped(escaped) : escaped;
  if (!TYPESET.test(text)) return text;
  return withQuotes(withQuotes(text, '"', /[“”„]/g), "'", /[‘’]/g)
    .replace(/[\u2000-\u200a\u3000\ufb00-\ufb06]/g, (character) => character.normalize('NFKC'))
    .replace(/(?<=^|[\s"'=])[–—](?=[a-z][a-z\d-])/gm, '--')
    .replace(/[\u2010\u2011\u2212]|(?<=^|\s)–(?=[A-Za-z])/gm, '-')
    .replaceAll('\u00ad', '');
}
