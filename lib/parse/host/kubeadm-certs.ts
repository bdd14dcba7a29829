import type { Format } from '@/lib/parse/format';
import { matching, markMatching } from './lines';
import { timeOf } from './time';

const ROW =
  /^(?<name>[a-z][\w.-]*)\s+(?<expires>[A-Z][a-z]{2} \d\d, \d{4} \d\d:\d\d \S+)\s+(?:(?<amount>\d+)(?<unit>[smhdy])|<invalid>)(?:\s|$)/;
const OTHER_LINE = /^(?:CERTIFICATE(?: AUTHORITY)?\s+EXPIRES\s|\[check-expiration\] |!MISSING! )/;

const SECONDS: Partial<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, y: 365 * 86_400 };

export const kubeadmCerts: Format = {
  name: 'kubeadm certs check-expiration',
  read(_section, found) {
    const rows = matching(found.unread, ROW);
    for (const { line, groups } of rows) {
      const { name = '', expires = '', amount = 0, unit = '' } = groups;
      const secondsLeft = Number(amount) * (SECONDS[unit] ?? 0);
      found.add('certificate', { name, notAfter: timeOf(expires), secondsLeft }, line);
    }
    if (rows.length > 0) markMatching(found, OTHER_LINE);
  },
};
