import { addEndpoint, alarmsIn, answerLines, markAskedAll } from './endpoints';
import { boxTablesIn } from '@/lib/parse/cluster/box-table';
import type { Format } from '@/lib/parse/format';

const ENDPOINT = String.raw`(?<endpoint>(?:https?://)?[\w.:[\]-]{1,260}:\d{1,5})`;
const MEMBER = String.raw`member (?<memberId>[\da-f]{10,16})`;

const VERDICTS = [
  `${ENDPOINT} is healthy: successfully committed`,
  `${ENDPOINT} is unhealthy: (?<error>.*)`,
  `Failed to get the status of endpoint ${ENDPOINT} (?<error>.*)`,
  String.raw`etcd-\d{1,2} +Unhealthy +Get "?${ENDPOINT}/health"?: (?<error>.*)`,
  `${MEMBER} is healthy: got healthy result from ${ENDPOINT}`,
  `${MEMBER} is (?<error>unhealthy): got unhealthy result from ${ENDPOINT}`,
  `failed to check the health of ${MEMBER} on ${ENDPOINT}: (?<error>.*)`,
  String.raw`${MEMBER} is (?<error>unreachable): \[${ENDPOINT}`,
].map((pattern) => new RegExp(`^${pattern}`));
const SUMMARY = /^(cluster is (healthy|unhealthy|degraded|unavailable)|Error: unhealthy cluster)$/;
const WORTH_A_LOOK = /health|unreachable|status of endpoint|cluster is/;

const verdictOf = (error: string | undefined) => (error === undefined ? { committed: true } : {});

export const endpointHealth: Format = {
  name: 'etcdctl endpoint health',
  read(section, found) {
    const lines = answerLines(section, found);
    const failed = new Set<string>();
    for (const line of lines.filter(({ text }) => WORTH_A_LOOK.test(text))) {
      const text = line.text.trim();
      const { endpoint, memberId, error } =
        VERDICTS.map((verdict) => verdict.exec(text)).find(Boolean)?.groups ?? {};
      // v2 gives the cause first, and then only says "unreachable".
      if (SUMMARY.test(text) || (endpoint && error && failed.has(endpoint))) found.use(line);
      else if (endpoint)
        addEndpoint(section, found, { endpoint, memberId, error, ...verdictOf(error) }, line);
      if (endpoint && error) failed.add(endpoint);
    }
    const { rows, frame } = boxTablesIn(
      lines,
      ([first, second]) => first === 'ENDPOINT' && second === 'HEALTH',
    );
    if (frame.length > 0) found.use(frame);
    for (const { cells, lines: at } of rows) {
      const error = cells.get('HEALTH') === 'true' ? undefined : (cells.get('ERROR') ?? '');
      addEndpoint(section, found, { endpoint: cells.get('ENDPOINT') ?? '', error, ...verdictOf(error) }, at);
    }
    if (/\shealth\b/.test(section.typed ?? '')) markAskedAll(section, found);
  },
};

export const alarmList: Format = {
  name: 'etcdctl alarm list',
  read(section, found) {
    const words = section.typed ?? '';
    const lines = found.unread.filter(({ text }) =>
      /^\s*(memberID: ?\d+ +)?alarm: ?(NOSPACE|CORRUPT)$/.test(text),
    );
    // Disarming prints the alarms that are gone.
    if (words.includes('alarm disarm')) {
      if (lines.length > 0) found.whole('etcdAlarm');
      return found.use(lines);
    }
    for (const line of lines) for (const alarm of alarmsIn(line.text)) found.add('etcdAlarm', alarm, line);
    if (words.includes('alarm list') && (lines.length > 0 || section.raw.trim() === ''))
      found.whole('etcdAlarm');
  },
};
