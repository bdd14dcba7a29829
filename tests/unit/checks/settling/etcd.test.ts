import { describe, expect, it } from 'vitest';
import { diagnose } from '@/tests/support/diagnose';
import { diagnosePaste, evidenceOf } from '@/tests/support/paste';
import { testSettling } from '@/tests/support/settling';
import { nodes, typed } from '../control-plane/pastes';
import { apiSays } from '../etcd/evidence';
import { briefAddresses, sockets } from './printed';

const id = (n: number) => `${n}a2b3c4d5e6f708${n}`;
const ip = (n: number) => `10.4.0.${n}`;
const url = (n: number, port = 2379) => `https://${ip(n)}:${port}`;
const [OURS, THEIRS] = ['aaaa1111bbbb2222', 'cccc3333dddd4444'];
const ALL = [1, 2, 3];

const on = (n: number, command: string, ...lines: string[]) => typed(`m${n}`, command, ...lines);
const log = (n: number, ...lines: string[]) =>
  on(n, 'journalctl -u etcd', ...lines.map((line) => `Mar 04 10:00:00 m${n} etcd[7]: ${line}`));

function table(...rows: string[][]) {
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  const rule = `+${widths.map((width) => '-'.repeat(width + 2)).join('+')}+`;
  const [head, ...body] = rows.map(
    (row) => `| ${row.map((cell, at) => cell.padStart(widths[at])).join(' | ')} |`,
  );
  return [rule, head, rule, ...body, rule].join('\n');
}

const cells = (n: number) => [id(n), 'started', `m${n}`, url(n, 2380), url(n), 'false'];
const memberTable = (...each: number[]) =>
  table(['ID', 'STATUS', 'NAME', 'PEER ADDRS', 'CLIENT ADDRS', 'IS LEARNER'], ...each.map(cells));
const MEMBERS = on(1, 'etcdctl member list', ...ALL.map((n) => cells(n).join(', ')));

const status = (n: number, size = '25 MB', error = '') =>
  `${url(n)}, ${id(n)}, 3.5.12, ${size}, ${n === 1 && !error}, false, 9, 4100, 4100, ${error}`;
const decimal = (hex: string) => BigInt(`0x${hex}`);
const statusJson = (n: number, cluster: string) =>
  `{"Endpoint":"${url(n)}","Status":{"header":{"cluster_id":${decimal(cluster)},"member_id":${decimal(id(n))},"revision":912,"raft_term":9},"version":"3.5.12","dbSize":25001984,"leader":${decimal(id(cluster === OURS ? 1 : n))},"raftIndex":4100,"raftTerm":9,"raftAppliedIndex":4100,"dbSizeInUse":9003008}}`;

const healthy = (n: number) => `${url(n)} is healthy: successfully committed proposal: took = 4.1ms`;
const hung = (n: number) => `${url(n)} is unhealthy: failed to commit proposal: context deadline exceeded`;
const failed = (n: number, error: string) =>
  `{"level":"warn","ts":"2025-03-04T10:20:00.000Z","logger":"client","caller":"v3@v3.5.12/retry_interceptor.go:62","msg":"retrying of unary invoker failed","target":"etcd-endpoints://0xc0001/${ip(n)}:2379","attempt":0,"error":"rpc error: code = DeadlineExceeded desc = latest balancer error: last connection error: ${error}"}\n${hung(n)}`;
const refused = (n: number) => failed(n, `dial tcp ${ip(n)}:2379: connect: connection refused`);
const UNHEALTHY = 'Error: unhealthy cluster';

const masters = (...each: number[]) => nodes(...each.map((n) => `m${n} control-plane ${ip(n)}`));
const etcdPods = (...each: number[]) =>
  on(
    1,
    'kubectl -n kube-system get pods -o wide',
    'NAME      READY   STATUS    RESTARTS   AGE   IP         NODE   NOMINATED NODE   READINESS GATES',
    ...each.map(
      (n) => `etcd-m${n}   1/1     Running   0          90d   ${ip(n)}   m${n}     <none>           <none>`,
    ),
  );

const ETCD = `etcd --name=m1 --data-dir=/var/lib/etcd --listen-client-urls=${url(1)} --advertise-client-urls=${url(1)}`;

const API_FAILS = on(1, 'kubectl get nodes', 'Error from server: etcdserver: request timed out');
const atHome = (output: string) => output.replace(/(?:https:\/\/)?10\.4\.0\.\d/g, '127.0.0.1');
const onEach = (output: (n: number) => string) =>
  Object.fromEntries(ALL.map((n) => [`m${n}`, atHome(output(n))]));

const fio = (
  unit: string,
  slowest: number,
) => `plumbline: (groupid=0, jobs=1): err= 0: pid=4107: Tue Mar  4 10:20:00 2025
    clat percentiles (nsec):
     | 99.00th=[41216], 99.50th=[47872], 99.90th=[64768], 99.95th=[70144],
  fsync/fdatasync/sync_file_range:
    sync percentiles (${unit}):
     | 70.00th=[  139], 80.00th=[  155], 90.00th=[  187], 95.00th=[  225],
     | 99.00th=[${String(slowest).padStart(5)}], 99.50th=[ 3470], 99.90th=[ 6420], 99.95th=[ 8690],`;

testSettling([
  {
    check: 'etcd-cert-missing-san',
    paste: on(
      1,
      'etcdctl endpoint health',
      failed(4, `x509: certificate is valid for ${ip(3)}, 127.0.0.1, not ${ip(4)}`),
    ),
    proves: memberTable(1, 2, 4),
    disproves: memberTable(1, 2, 3),
  },
  {
    check: 'etcd-client-listener-loopback',
    paste:
      on(1, 'cat /etc/etcd/etcd.conf', 'ETCD_LISTEN_CLIENT_URLS="https://127.0.0.1:2379"') +
      on(5, 'ps -o args= -C kube-apiserver', `kube-apiserver --etcd-servers=${url(1)}`),
    proves: `${briefAddresses(`${ip(1)}/24`)}\n${sockets('127.0.0.1:2379 etcd')}`,
    disproves: `${briefAddresses(`${ip(7)}/24`)}\n${sockets('127.0.0.1:2379 etcd')}`,
  },
  {
    check: 'etcd-cluster-id-mismatch',
    paste:
      MEMBERS +
      log(3, `request sent was ignored (cluster ID mismatch: peer[${id(1)}]=${OURS}, local=${THEIRS})`),
    proves: `[${ALL.map((n) => statusJson(n, n === 3 ? THEIRS : OURS))}]`,
    disproves: `[${ALL.map((n) => statusJson(n, OURS))}]`,
  },
  {
    check: 'etcd-even-member-count',
    paste: masters(1, 2) + etcdPods(1, 2),
    proves: memberTable(1, 2),
    disproves: memberTable(1, 2, 3),
  },
  {
    check: 'etcd-nospace',
    paste: MEMBERS + on(1, 'etcdctl endpoint status', status(1, '2.0 GB')),
    proves: ETCD,
    disproves: `${ETCD} --quota-backend-bytes=8589934592`,
  },
  {
    check: 'etcd-quorum-lost',
    when: 'with no survivor',
    paste:
      MEMBERS +
      API_FAILS +
      typed('desk', 'etcdctl endpoint health --cluster', hung(1), refused(2), refused(3), UNHEALTHY),
    proves: atHome(`${hung(1)}\n${UNHEALTHY}`),
    disproves: atHome(healthy(1)),
  },
  {
    check: 'etcd-quorum-lost',
    when: 'with no leader',
    paste:
      MEMBERS + log(1, ...[9, 10, 11].map((term) => `${id(1)} is starting a new election at term ${term}`)),
    proves: onEach((n) => status(n, '25 MB', 'etcdserver: no leader')),
    disproves: onEach(status),
  },
  {
    check: 'etcd-quorum-lost',
    when: 'with no endpoint that answers',
    paste: API_FAILS + typed('desk', `etcdctl --endpoints ${url(1)} endpoint health`, refused(1), UNHEALTHY),
    proves: { m1: atHome(`${refused(1)}\n${UNHEALTHY}`) },
    disproves: { m1: atHome(healthy(1)) },
  },
  {
    check: 'etcd-slow-disk',
    paste:
      API_FAILS +
      log(
        1,
        `etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 3.2188s, to ${id(2)})`,
        'etcdserver: read-only range request "key:\\"/registry/health\\" " with result "error:context canceled" took too long (2.000318s) to execute',
      ),
    proves: fio('msec', 268),
    disproves: fio('usec', 2376),
  },
  {
    check: 'etcd-stale-member',
    paste: masters(1, 2) + MEMBERS,
    proves: [healthy(1), healthy(2), refused(3), UNHEALTHY].join('\n'),
    disproves: ALL.map(healthy).join('\n'),
  },
]);

// Only a live read shows that the API server blames etcd.
describe('the step that settles etcd-quorum-lost when only the API server complains', () => {
  const said = apiSays(false);
  const complaint = { ...said, origin: { ...said.origin, time: '2099-01-01T00:00:00.000Z' } };
  const findingWith = (...more) =>
    diagnose(() => {}, { masters: 1 }, complaint, ...more).findings.find(
      ({ check }) => check === 'etcd-quorum-lost',
    );

  function after(output: string) {
    const { on: host, command } = findingWith().settle;
    return findingWith(...evidenceOf(typed(host, command, atHome(output))).observations);
  }

  it('makes it certain', () => expect(after(`${hung(1)}\n${UNHEALTHY}`)?.certainty).toBe('certain'));
  it('ends it', () => expect(after(healthy(1))?.title).toBeUndefined());
});

it('asks no member about a stranger that calls a sound one', () => {
  const complaint = log(
    1,
    `request sent was ignored (cluster ID mismatch: peer[${id(7)}]=${THEIRS}, local=${OURS})`,
  );
  const statuses = on(
    1,
    'etcdctl endpoint status --cluster -w json',
    `[${ALL.map((n) => statusJson(n, OURS))}]`,
  );
  expect(diagnosePaste(MEMBERS + complaint, statuses).findings).toMatchObject([
    { title: 'An etcd of another cluster calls this one', certainty: 'certain' },
  ]);
});
