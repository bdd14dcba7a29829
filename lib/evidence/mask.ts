/** A plain word, so that masked YAML, TOML and JSON still parse. */
export const MASKED = 'MASKED';

const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)?|secret|token|credentials?|(?:api|access|private|certificate|encryption|auth|secret)[-_]?key(?:[-_]?id)?|key-data|datastore[-_]endpoint)`;
const TOKEN_ID = String.raw`(?![a-z\d]{6}\.${MASKED})`;
const VALUE = String.raw`(?:\\?"${TOKEN_ID}[^"\n]{1,4096}"|'${TOKEN_ID}[^'\n]{1,4096}'|${TOKEN_ID}[^\s"',;&]+)`;

/** Keeps the quotes, and with them the syntax around the value. */
const maskValue = (value: string) =>
  /^\\?["']/.test(value) ? value.replace(/^(\\?["']).*?(\\?["'])$/s, `$1${MASKED}$2`) : MASKED;

const RULES: [pattern: RegExp, replace: (...groups: string[]) => string][] = [
  // A bootstrap token keeps its public id.
  [/\.(?<=\b[a-z\d]{6}\.)[a-z\d]{16}\b(?![.-]\w)/g, () => `.${MASKED}`],
  [/\bK10[\da-f]{8,64}::\S+/g, () => MASKED],
  [/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, () => MASKED],
  [/(:\/\/)[^\s/]{1,512}@/g, (_, scheme) => `${scheme}${MASKED}@`],
  [/(_proxy["']?\s?[=:]\s?["']?)[^\s/:]{1,256}:[^\s/]{1,256}@/gi, (_, name) => `${name}${MASKED}@`],
  [/\b(Bearer|Authorization: \w+) [\w.~+/=-]{8,}/gi, (_, scheme) => `${scheme} ${MASKED}`],
  [
    new RegExp(String.raw`(${SECRET_NAME}\\?["']?[ \t]{0,8}[=:][ \t]{0,32})(${VALUE})`, 'gi'),
    (_, name, value) => name + maskValue(value),
  ],
  [
    new RegExp(String.raw`(--[\w-]{0,40}?${SECRET_NAME}[ \t]{1,8})(?!-)(${VALUE})`, 'gi'),
    (_, name, value) => name + maskValue(value),
  ],
  [/((?:--user[= ]|\s-u )["']?[^\s:]{1,64}:)[^\s"']+/g, (_, user) => user + MASKED],
  // kubeadm prints a certificate key alone on its line.
  [/^([ \t]{0,16})[\da-f]{64}$/gm, (_, indent) => indent + MASKED],
];

const KEY_BLOCK = /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)([\w+/=\s\\:,]*)/g;

/** Replaces secrets in text, and keeps every line where it was. Parsers see only what has been through here. */
export function mask(text: string): string {
  const withoutKeys = text.replace(
    KEY_BLOCK,
    (_, begin: string, body: string) => begin + body.replace(/[^\n]+/g, MASKED),
  );
  return RULES.reduce((masked, [pattern, replace]) => masked.replace(pattern, replace), withoutKeys);
}
