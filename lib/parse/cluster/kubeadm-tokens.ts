import type { Format, Found } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';
import type { Section } from '@/lib/parse/transcript/section';

const HEADER = /^\s*TOKEN\s+TTL\s+EXPIRES\b/;
/** The secret half is masked by now, or was by whoever pasted it. */
const ROW =
  /^\s*([a-z\d]{6})\.\S{1,40}\s+(<forever>|<invalid>|(?:\d+[smhdy]){1,3})\s+(?:<never>|\d{4}-\d\d-\d\dT)/;

const PRINTED = /^(?:kubeadm join .{0,300}--token[ =])?(?<id>[a-z\d]{6})\.\S/;
const SECRET_ROW = /^(?:kube-system\s+)?(?:secret\/)?bootstrap-token-(?<id>[a-z\d]{6})(?:\s+bootstrap\.|$)/;
const SIGNATURE = /jws-kubeconfig-([a-z\d]{6})/g;

const asks = (section: Section, words: string) =>
  section.command('kubeadm')?.args.join(' ').includes(words) ?? false;

/** Tokens that were just made, or that are listed as Secrets. */
function readMentions(section: Section, found: Found): void {
  for (const { line, groups } of matching(found.unread, SECRET_ROW))
    found.add('bootstrapToken', { id: groups.id ?? '' }, line);
  if (!asks(section, 'token create')) return;
  for (const { line, groups } of matching(found.unread, PRINTED))
    found.add('bootstrapToken', { id: groups.id ?? '', created: true }, line);
}

/** A search of cluster-info for signatures. The whole ConfigMap is read as an object. */
function readSignatures(section: Section, found: Found): void {
  const typed = section.typed ?? '';
  const isSearch =
    /cluster-info.{0,200}\| ?e?grep (?:-[a-z]{1,4} )*["']?jws(?:-kubeconfig-?(?:[[.]\S{0,20}?)?)?["']?$/.test(
      typed,
    );
  if (!isSearch || section.promptless || /error|unable|refused|^[1-9]/i.test(section.raw)) return;
  const signedTokens = [...section.raw.matchAll(SIGNATURE)].map(([, id = '']) => id);
  found.add('cluster', { signedTokens });
}

export const tokenList: Format = {
  name: 'kubeadm token list',
  read(section, found) {
    readMentions(section, found);
    readSignatures(section, found);
    const lines = found.unread;
    const header = lines.find(({ text }) => HEADER.test(text));
    const rows = lines.filter(({ text }) => ROW.test(text));
    if (header) found.use(header);
    for (const line of rows) {
      const [, id = '', ttl] = ROW.exec(line.text) ?? [];
      const cannotSign = /\s(?:authentication|<none>)\s/.test(line.text) && !line.text.includes('signing');
      found.add(
        'bootstrapToken',
        { id, expired: ttl === '<invalid>', signs: cannotSign ? false : undefined },
        line,
      );
    }
    const isAsked = asks(section, 'token list');
    // Prose may follow an empty answer, after an empty line. An error would come straight away.
    const isEmpty = section.lines[0]?.text === '' && !/fail|error|unable/i.test(section.raw);
    const hasHiddenId =
      lines.filter(({ text }) => /\s(<never>|\d{4}-\d\d-\d\dT\S+)\s/.test(text)).length > rows.length;
    const isListing = isAsked
      ? header !== undefined || rows.length > 0 || isEmpty
      : header !== undefined && rows.length > 1;
    if (isListing && !hasHiddenId) found.whole('bootstrapToken');
  },
};
