import type { Message } from './message';

/** A member's or a cluster's. */
export const ID = String.raw`[\da-f]{10,16}`;
const SECONDS = String.raw`(?:\d{1,3}m)?\d{1,2}(?:\.\d{1,9})?s`;

/** containerd keeps its own state in the same kind of file. */
const BOLT_DAMAGE = [
  'freepages: failed to get all reachable pages',
  'invalid freelist page',
  'invalid page type',
  'but self identifies as',
  'panic: page ',
];

export const STORAGE = [
  {
    type: 'etcd-space-exceeded',
    clues: ['database space exceeded'],
    pattern: /^(?<client>[Ee]rror)|exceeded/,
  },
  {
    type: 'etcd-space-alarm',
    clues: ['alarm NOSPACE raised', 'alarm raised', 'exceeded backend quota', 'space quota exceeded'],
    pattern: new RegExp(`NOSPACE(?: raised by peer |", ?"from": ?")(${ID})|quota`),
  },
  {
    type: 'etcd-corrupt-alarm',
    clues: ['alarm CORRUPT raised', 'alarm raised'],
    pattern: new RegExp(`CORRUPT(?: raised by peer |", ?"from": ?")(${ID})`),
  },
  { type: 'etcd-corrupt-alarm', clues: ['etcdserver: corrupt cluster'] },
  { type: 'etcd-space-alarm', clues: ['database space exceeded'], program: 'etcd' },
  { type: 'etcd-space-alarm', clues: ['database space exceeded'], program: 'k3s' },
  { type: 'etcd-alarm-disarmed', clues: ['alarm disarmed'] },
  {
    type: 'etcd-files-damaged',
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
  },
  { type: 'etcd-files-damaged', clues: ['state.commit '], pattern: /state\.commit \d{1,20} is out of range/ },
  {
    type: 'etcd-files-damaged',
    clues: ['member/snap/db'],
    pattern: /(?:open|cannot open) database.{0,400}(?:invalid database|checksum error|file size too small)/,
  },
  { type: 'etcd-files-damaged', clues: BOLT_DAMAGE, program: 'etcd' },
  { type: 'bolt-file-damaged', clues: BOLT_DAMAGE },
  {
    type: 'etcd-opened-database',
    clues: ['/mvcc/backend', '/storage/backend', 'etcdmain', 'etcdserver.openBackend'],
  },
  {
    type: 'etcd-slow-sync',
    clues: ['slow fdatasync', 'sync duration of'],
    pattern: new RegExp(`(?:"took": ?"|sync duration of )(?<took>${SECONDS})`),
  },
  { type: 'etcd-heartbeat-late', clues: ['failed to send out heartbeat on time'] },
  {
    type: 'etcd-request-took-seconds',
    clues: ['took too long'],
    pattern: new RegExp(`(?:"took": ?"|took too long [([])${SECONDS}`),
  },
] as const satisfies readonly Message[];
