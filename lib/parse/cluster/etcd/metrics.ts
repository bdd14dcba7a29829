import { addEndpoint } from './endpoints';
import { hostOf } from '@/lib/net/scope';
import type { Format, Found } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';

const SAMPLE =
  /^etcd_(?<name>[a-z_]{1,80})(?:\{le="(?<bound>[\d.+Inf]{1,10})"\}|\{[^}]{0,300}\})? (?<value>[\d.e+-]{1,30})$/;
const SYNCS = 'disk_wal_fsync_duration_seconds';
/** The histogram's first bound past the second at which etcd would log a sync. */
const SLOW_BOUND = '1.024';
const SLOW_SHARE = 0.01;

type Samples = Map<string, { value: number; line: Line }>;

function addSlowSyncs(samples: Samples, found: Found): void {
  const quick = samples.get(`${SYNCS}_bucket ${SLOW_BOUND}`);
  const all = samples.get(`${SYNCS}_bucket +Inf`) ?? samples.get(`${SYNCS}_count`);
  if (!quick || !all) return;
  const count = all.value - quick.value;
  if (count === 0 || count < all.value * SLOW_SHARE) return;
  const text = `${quick.line.text} (of ${all.value})`;
  found.add('event', { type: 'etcd-slow-sync', values: { took: 'over 1s' }, text, count }, quick.line);
}

export const etcdMetrics: Format = {
  name: "etcd's metrics",
  read(section, found) {
    const samples: Samples = new Map();
    for (const line of found.unread) {
      const { name, bound, value } = SAMPLE.exec(line.text)?.groups ?? {};
      if (!name) continue;
      samples.set(bound ? `${name} ${bound}` : name, { value: Number(value), line });
      found.use(line);
    }
    addSlowSyncs(samples, found);
    const size =
      samples.get('mvcc_db_total_size_in_bytes') ?? samples.get('debugging_mvcc_db_total_size_in_bytes');
    const hasLeader = samples.get('server_has_leader');
    const stated = size ?? hasLeader;
    if (!stated) return;
    // Metrics have a port of their own, so they are filed under the member's usual one.
    const asked = section.commands.flatMap(({ args }) => args).find((word) => word.endsWith('/metrics'));
    const host = hostOf(asked ?? '') ?? '127.0.0.1';
    const said = {
      endpoint: host.includes(':') ? `[${host}]:2379` : `${host}:2379`,
      dbSize: size?.value,
      dbSizeInUse: samples.get('mvcc_db_total_size_in_use_in_bytes')?.value,
      quota: samples.get('server_quota_backend_bytes')?.value,
      error: hasLeader?.value === 0 ? 'no leader' : undefined,
    };
    addEndpoint(section, found, said, stated.line);
  },
};
