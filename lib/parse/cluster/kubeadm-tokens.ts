import type { Format } from '@/lib/parse/format';

const HEADER = /^\s*TOKEN\s+TTL\s+EXPIRES\b/;
/** The secret half is masked by now, or was by whoever pasted it. */
const ROW =
  /^\s*([a-z\d]{6})\.\S{1,40}\s+(<forever>|<invalid>|(?:\d+[smhdy]){1,3})\s+(?:<never>|\d{4}-\d\d-\d\dT)/;

export const tokenList: Format = {
  name: 'kubeadm token list',
  read(section, found) {
    const lines = found.unread;
    const header = lines.find(({ text }) => HEADER.test(text));
    const rows = lines.filter(({ text }) => ROW.test(text));
    if (header) found.use(header);
    for (const line of rows) {
      const [, id = '', ttl] = ROW.exec(line.text) ?? [];
      found.add('bootstrapToken', { id, expired: ttl === '<invalid>' }, line);
    }
    const isAsked = section.command('kubeadm')?.args.join(' ').includes('token list') ?? false;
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
