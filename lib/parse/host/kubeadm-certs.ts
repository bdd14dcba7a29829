import type { Format } from '@/lib/parse/format';
import { matching, markMatching } from './lines';
import { timeOf } from './time';

const ROW =
  /^(?<name>[a-z][\w.-]*)\s+(?<expires>[A-Z][a-z]{2} \d\d, \d{4} \d\d:\d\d \S+)\s+(?:\d+[smhdy]|<invalid>)(?:\s|$)/;
const OTHER_LINE = /^(?:CERTIFICATE(?: AUTHORITY)?\s+EXPIRES\s|\[check-expiration\] |!MISSING! )/;

export const kubeadmCerts: Format = {
  name: 'kubeadm certs check-expiration',
  read(_section, found) {
    const rows = matching(found.unread, ROW);
    for (const {
      line,
      groups: { name = '', expires = '' },
    } of rows)
      found.add('certificate', { name, notAfter: timeOf(expires) }, line);
    if (rows.length > 0) markMatching(found, OTHER_LINE);
  },
};
