import type { CertificateFact } from '@/lib/evidence/facts';
import type { Format } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { ipOf } from './addresses';
import { matching, markMatching, wordAfter } from './lines';
import { timeOf } from './time';

const FIELD =
  /^(?:(?:notBefore=|Not Before ?: )(?<notBefore>.*)|(?:notAfter=|Not After ?: )(?<notAfter>.*)|(?:subject=|Subject: )(?<subject>.*)|(?<names>(?:DNS|IP Address):\S.*))/;
const OTHER_LINE = /^(?:issuer=|X509v3 |No extensions in certificate)/;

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
}

/** A field that comes again starts the next certificate. */
function certificatesIn(lines: Line[]): Shown[] {
  const shown: Shown[] = [];
  for (const { line, groups } of matching(lines, FIELD)) {
    const [field = '', value] = Object.entries(groups).find(([, text]) => text !== undefined) ?? [];
    const last = shown.at(-1);
    const current: Shown = last && !(field in last.fields) ? last : { fields: {}, lines: [] };
    if (current !== last) shown.push(current);
    current.fields[field] = value;
    current.lines.push(line);
  }
  return shown;
}

export const opensslX509: Format = {
  name: 'openssl x509',
  read(section, found) {
    if (section.typed?.includes('s_client')) return;
    const files = filesOf(section);
    const shown = certificatesIn(found.unread);
    shown.forEach(({ fields: { subject = '', notBefore = '', notAfter = '', names }, lines }, index) => {
      const file = files.length === shown.length ? files[index] : undefined;
      const name = file ?? /\bCN ?= ?([^,/]+)/.exec(subject)?.[1] ?? 'certificate';
      const fact: CertificateFact = {
        name,
        notBefore: timeOf(notBefore),
        notAfter: timeOf(notAfter),
        names: names ? namesIn(names) : undefined,
      };
      if (fact.notBefore ?? fact.notAfter ?? fact.names?.length) found.add('certificate', fact, lines);
    });
    if (shown.length > 0)
      markMatching(
        found,
        section.command('openssl') ? /^(?:[A-Z][\w ]{1,40}:|[\da-f]{2}:|issuer=|X509v3 |No ext)/ : OTHER_LINE,
      );
  },
};
