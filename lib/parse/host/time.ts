/** Only names that mean one offset. CST and IST do not, so a time in them is not known. */
const ZONES = new Map(
  Object.entries({
    UTC: '+0000',
    GMT: '+0000',
    CET: '+0100',
    CEST: '+0200',
    EET: '+0200',
    EEST: '+0300',
    MSK: '+0300',
    JST: '+0900',
    KST: '+0900',
    EST: '-0500',
    EDT: '-0400',
    MDT: '-0600',
    PDT: '-0700',
  }),
);

const MONTH = /\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/;

const isoOf = (milliseconds: number) =>
  Number.isNaN(milliseconds) ? undefined : new Date(milliseconds).toISOString();

/** A time as date, timedatectl, openssl or kubeadm print it. Undefined without a zone, as the reader's own is no guide. */
export function timeOf(text: string): string | undefined {
  if (text.length > 60) return undefined;
  if (/^\d{10}(?:\.\d+)?$/.test(text)) return isoOf(Number(text) * 1000);
  if (/^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)$/.test(text)) return isoOf(Date.parse(text));
  const words = text.replace(/^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? /, '').split(/\s+/);
  const zone = words.find((word) => ZONES.has(word) || /^[+-]\d\d(?:\d\d)?$/.test(word));
  const rest = words.filter((word) => word !== zone).join(' ');
  const isDate =
    /\d:\d\d/.test(rest) && /\d{4}/.test(rest) && /^[\d :,-]+(?:[AP]M[\d ]*)?$/.test(rest.replace(MONTH, ''));
  return zone && isDate
    ? isoOf(Date.parse(`${rest} GMT${ZONES.get(zone) ?? zone.padEnd(5, '0')}`))
    : undefined;
}
