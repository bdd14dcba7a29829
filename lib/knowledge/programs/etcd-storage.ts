import { BOLT_DAMAGE, ID } from './patterns';
import type { Wording } from './program';

const SECONDS = String.raw`(?:\d{1,3}m)?\d{1,2}(?:\.\d{1,9})?s`;

/** What etcd says of its disk and its files. */
export const STORAGE = [
  {
    type: 'etcd-space-exceeded',
    sense: 'failure',
    clues: ['database space exceeded'],
    pattern: /^(?<client>[Ee]rror)|exceeded/,
    sample: 'Error from server: etcdserver: mvcc: database space exceeded',
    source: 'api/v3rpc/rpctypes/error.go',
  },
  {
    type: 'etcd-space-alarm',
    sense: 'failure',
    clues: ['alarm NOSPACE raised', 'alarm raised', 'exceeded backend quota', 'space quota exceeded'],
    pattern: new RegExp(`NOSPACE(?: raised by peer |", ?"from": ?")(${ID})|quota`),
    sample:
      '{"level":"warn","ts":"2027-01-02T09:00:01.100Z","caller":"etcdserver/server.go:1988","msg":"message exceeded backend quota; raising alarm","quota-size-bytes":2147483648,"quota-size":"2.1 GB","error":"etcdserver: no space"}',
    source: 'server/etcdserver/server.go',
  },
  {
    type: 'etcd-corrupt-alarm',
    sense: 'failure',
    clues: ['alarm CORRUPT raised', 'alarm raised'],
    pattern: new RegExp(`CORRUPT(?: raised by peer |", ?"from": ?")(${ID})`),
    sample: '"msg":"alarm raised","alarm":"CORRUPT","from":"8c21f0b7d34e59a6"',
    source: 'v3.5.21:server/etcdserver/apply.go',
  },
  {
    type: 'etcd-corrupt-alarm',
    sense: 'failure',
    clues: ['etcdserver: corrupt cluster'],
    sample: 'etcdserver: corrupt cluster',
    source: 'server/etcdserver/errors/errors.go',
  },
  {
    type: 'etcd-space-alarm',
    sense: 'failure',
    clues: ['database space exceeded'],
    ownLogOnly: true,
    sample: 'etcdserver: mvcc: database space exceeded',
    source: 'api/v3rpc/rpctypes/error.go',
  },
  {
    type: 'etcd-alarm-disarmed',
    sense: 'recovery',
    clues: ['alarm disarmed'],
    sample: '"msg":"alarm disarmed","alarm":"NOSPACE","from":"8c21f0b7d34e59a6"',
    source: 'v3.5.21:server/etcdserver/apply.go',
  },
  {
    type: 'etcd-files-damaged',
    sense: 'failure',
    clues: [
      'walpb: crc mismatch',
      'wal: crc mismatch',
      'wal: file not found',
      'wal: snapshot not found',
      'wal: max entry size limit exceeded',
      'snap: crc mismatch',
      'read wal error',
      'failed to read WAL, cannot be repaired',
      'recovering backend from snapshot error',
      'failed to recover v3 backend from snapshot',
      'failed to find database snapshot file',
      'does not match with snapshot (index',
      'Was the raft log corrupted, truncated, or lost',
      'found data inconsistency with peers',
      'mvcc: cannot unmarshal event',
      'failed to unmarshal mvccpb.KeyValue',
      'store.keyindex: put with unexpected smaller revision',
      "'put' with an unexpected smaller revision",
    ],
    sample:
      '{"level":"panic","ts":"2027-01-02T09:00:01.100Z","caller":"etcdserver/server.go:515","msg":"failed to recover v3 backend from snapshot","error":"failed to find database snapshot file (snap: snapshot file doesn\'t exist)"}',
    source: 'server/etcdserver/bootstrap.go',
  },
  {
    type: 'etcd-files-damaged',
    sense: 'failure',
    clues: ['state.commit '],
    pattern: /state\.commit \d{1,20} is out of range/,
    sample: '8c21f0b7d34e59a6 state.commit 912 is out of range [0, 0]',
    source: 'v3.5.21:raft/raft.go',
  },
  {
    type: 'etcd-files-damaged',
    sense: 'failure',
    clues: ['member/snap/db'],
    pattern: /(?:open|cannot open) database.{0,400}(?:invalid database|checksum error|file size too small)/,
  },
  {
    type: 'etcd-files-damaged',
    sense: 'failure',
    clues: BOLT_DAMAGE,
    ownLogOnly: true,
    sample: 'panic: freepages: failed to get all reachable pages (page 7306916073281: out of bounds: 4410)',
  },
  {
    type: 'etcd-opened-database',
    sense: 'notice',
    clues: ['/mvcc/backend', '/storage/backend', 'etcdmain', 'etcdserver.openBackend'],
    sample: '2019-08-02 01:12:09.483099 I | etcdmain: etcd Version: 3.3.10',
  },
  {
    type: 'etcd-slow-sync',
    sense: 'failure',
    clues: ['slow fdatasync', 'sync duration of'],
    pattern: new RegExp(`(?:"took": ?"|sync duration of )(?<took>${SECONDS})`),
    sample: '2024-06-12 08:20:14.169194 W | wal: sync duration of 3.41067165s, expected less than 1s',
    source: 'server/storage/wal/wal.go',
  },
  {
    type: 'etcd-heartbeat-late',
    sense: 'failure',
    clues: ['failed to send out heartbeat on time'],
    sample:
      '2024-06-12 08:20:14.169410 W | etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 3.2188s, to 93491504629a0710)',
    source: 'server/etcdserver/raft.go',
  },
  {
    type: 'etcd-request-took-seconds',
    sense: 'failure',
    clues: ['took too long'],
    pattern: new RegExp(`(?:"took": ?"|took too long [([])${SECONDS}`),
    sample: String.raw`2024-06-12 08:23:40.732384 W | etcdserver: read-only range request "key:\"/registry/health\" " with result "error:context canceled" took too long (2.000318s) to execute`,
  },
  // From 3.6 etcd does not log that an alarm is raised. Every member warns of it, whichever is full.
  {
    type: 'etcd-space-exceeded',
    sense: 'failure',
    clues: ['serving /health false due to an alarm'],
    pattern: /alarm:NOSPACE/,
    sample:
      '"msg":"serving /health false due to an alarm","alarm":"memberID:10501334649042878790 alarm:NOSPACE "',
    source: 'server/etcdserver/api/etcdhttp/health.go',
  },
  {
    type: 'etcd-corrupt-alarm',
    sense: 'failure',
    clues: ['serving /health false due to an alarm'],
    pattern: /alarm:CORRUPT/,
    sample:
      '"msg":"serving /health false due to an alarm","alarm":"memberID:10501334649042878790 alarm:CORRUPT "',
    source: 'server/etcdserver/api/etcdhttp/health.go',
  },
  {
    type: 'etcd-corrupt-alarm',
    sense: 'failure',
    clues: ['found hash mismatch', 'Detected compaction hash mismatch'],
    sample: '"msg":"Detected compaction hash mismatch"',
    source: 'server/etcdserver/corrupt.go',
  },
] as const satisfies readonly Wording[];
