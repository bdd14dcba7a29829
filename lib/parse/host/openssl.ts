import type { CertificateFact } from '@/lib/evidence/facts';
import { isApiPort } from '@/lib/knowledge/programs/patterns';
import type { Format } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { ipOf } from './addresses';
import { hasLine, markMatching, wordAfter } from './lines';
import { timeOf } from './time';

const FIELD =
  /^(?:\S{1,200}\.(?:crt|pem):?\s{1,40})?(?:(?:notBefore=|Not Before ?: )(?<notBefore>.*)|(?:notAfter=|Not After ?: )(?<notAfter>.*)|(?:subject=|Subject: )(?<subject>.*)|(?<names>(?:DNS|IP Address):\S.*))/;
const OTHER_LINE = /^(?:issuer=|X509v3 |No extensions in certificate)/;

/** A loop over files prints each one's name before its fields, often with some decoration. */
const LABEL = /^[\s=#*>-]{0,20}(?:\w{1,12}:? )?([\w./-]{1,200}\.(?:crt|pem))(?![\w./])/;
const VERIFIED_EXPIRED = /^(?:verify error:num=10:|\s*Verify return code: 10 )/;

const namesIn = (text: string) =>
  text.split(',').flatMap((item) => {
    const [, kind, name = ''] = /^(DNS|IP Address):(\S+)$/.exec(item.trim()) ?? [];
    return (kind === 'DNS' ? name : ipOf(name)) ?? [];
  });

/** The files that were shown, in order: `openssl x509 -in FILE`, or `cat FILE | openssl x509`. */
function filesOf({ commands, path }: Section): string[] {
  const inputs = commands.flatMap(
    ({ program, args }) => (program === 'openssl' && wordAfter(args, '-in')) || [],
  );
  const files = inputs.length === 0 && path && /\.(?:crt|pem|cert)$/.test(path) ? [path] : inputs;
  return files.filter((file) => !file.includes('$'));
}

interface Shown {
  fields: Partial<Record<string, string>>;
  lines: Line[];
  label?: string;
}

/** A field that comes again starts the next certificate. */
function certificatesIn(lines: Line[]): Shown[] {
  const shown: Shown[] = [];
  let label: string | undefined;
  for (const line of lines) {
    label = LABEL.exec(line.text)?.[1] ?? label;
    const groups = FIELD.exec(line.text.trimStart())?.groups;
    if (!groups) continue;
    const [field = '', value] = Object.entries(groups).find(([, text]) => text !== undefined) ?? [];
    const last = shown.at(-1);
    const continues = last && last.label === label && !(field in last.fields);
    const current: Shown = continues ? last : { fields: {}, lines: [], label };
    if (current !== last) shown.push(current);
    current.fields[field] = value;
    current.lines.push(line);
  }
  return shown;
}

/** The API server that `openssl s_client` asked. Any other server's certificate is not the cluster's business. */
function apiServerAsked({ typed = '' }: Section): string | undefined {
  const [, server, port] = /-connect[ =](\S{1,260}:(\d{1,5}))/.exec(typed) ?? [];
  return isApiPort(Number(port)) ? server : undefined;
}

export const opensslX509: Format = {
  name: 'openssl x509',
  read(section, found) {
    const servedAt = apiServerAsked(section);
    if (section.typed?.includes('s_client') && !servedAt) return;
    const isExpired = servedAt && hasLine(section.lines, VERIFIED_EXPIRED);
    const files = filesOf(section);
    const shown = certificatesIn(found.unread);
    shown.forEach(
      ({ fields: { subject = '', notBefore = '', notAfter = '', names }, lines, label }, index) => {
        const file = files.length === shown.length ? files[index] : undefined;
        const name = servedAt ?? file ?? label ?? /\bCN ?= ?([^,/]+)/.exec(subject)?.[1] ?? 'certificate';
        const fact: CertificateFact = {
          name,
          notBefore: timeOf(notBefore),
          notAfter: timeOf(notAfter),
          names: names ? namesIn(names) : undefined,
          servedAt,
          secondsLeft: isExpired ? 0 : undefined,
        };
        if (fact.notBefore ?? fact.notAfter ?? fact.names?.length) found.add('certificate', fact, lines);
      },
    );
    if (shown.length > 0)
      markMatching(
        found,
        section.command('openssl') ? /^(?:[A-Z][\w ]{1,40}:|[\da-f]{2}:|issuer=|X509v3 |No ext)/ : OTHER_LINE,
      );
  },
};
