import type { Format } from '@/lib/parse/format';

const HEADING = /^\s*sync percentiles \((?<unit>[num])sec\):/;
const PERCENTILE = /\b99\.00th=\[\s*(\d{1,12})\]/;
const PER_MS: Record<string, number> = { n: 1e6, u: 1e3, m: 1 };

export const fio: Format = {
  name: 'fio',
  read(section, found) {
    // Another folder may be on another disk.
    if (!section.command('fio')?.args.some((word) => /etcd|^--name=plumbline$/.test(word))) return;
    // The percentiles above this heading are those of writes to the cache.
    const start = section.lines.findIndex(({ text }) => HEADING.test(text));
    const unit = HEADING.exec(section.lines[start]?.text ?? '')?.groups?.unit ?? '';
    const line = section.lines.slice(start).find(({ text }) => PERCENTILE.test(text));
    const perMs = PER_MS[unit];
    if (!line || !perMs) return;
    found.add('host', { etcdSyncMs: Number(PERCENTILE.exec(line.text)?.[1]) / perMs }, line);
    found.use(section.lines);
  },
};
