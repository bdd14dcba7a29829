import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'libsql';
import { parseFiles } from '@/lib/parse/files';
import { analyse } from '@/lib/report/analyse';
import { History } from '@/lib/server/history';
import { digestOf } from '@/lib/store/digest';
import { toBlob } from '@/lib/store/rows';
import { Store } from '@/lib/store/store';
import { buildCluster, type ClusterShape } from '@/tests/support/cluster';
import { duplicateVtepMac } from '@/tests/support/faults';

const SNAPSHOTS = 10_000;
const RUNS = 21;
const MIGRATIONS = 'prisma/migrations';
const IDENTITY = { address: 'api' };
const MUTE = { id: 'm', check: 'vtep-mac-duplicate', node: null, reason: 'known', until: null };

async function snapshotOf(shape: ClusterShape) {
  const cluster = buildCluster(shape);
  duplicateVtepMac(cluster, 'worker-1', 'worker-2');
  const evidence = await parseFiles([{ name: 'cluster.json', bytes: Buffer.from(cluster.dump()) }]);
  const report = analyse(evidence, { now: new Date(), name: 'bench' });
  return { evidence, report, digest: digestOf(evidence, report) };
}

/** Stores one snapshot as the server does, and copies its row, blobs and all. */
async function fill(file: string) {
  const store = new Store(file, MIGRATIONS);
  await store.clusters.addIfChanged(IDENTITY, await snapshotOf({ workers: 97, pods: 30 }));
  await store.close();
  const database = new Database(file);
  const columns = database
    .prepare(`SELECT name FROM pragma_table_info('Snapshot') WHERE name NOT IN ('sequence', 'id')`)
    .pluck()
    .all()
    .join();
  const copy = database.prepare(
    `INSERT INTO Snapshot (id, ${columns}) SELECT hex(randomblob(16)), ${columns} FROM Snapshot WHERE sequence = 1`,
  );
  database.exec('PRAGMA synchronous = OFF');
  for (let n = 1; n < SNAPSHOTS; n++) copy.run();
  database.close();
}

/** Processor time tells a slow query from a busy machine. */
async function timed(task: () => Promise<unknown>) {
  const [start, used] = [performance.now(), process.cpuUsage()];
  await task();
  const { user, system } = process.cpuUsage(used);
  return { elapsed: performance.now() - start, processor: (user + system) / 1000 };
}

function show(what: string, value: number, unit: string, target?: number) {
  console.log(`${what}: ${value.toFixed(1)} ${unit}${target ? ` (target: under ${target})` : ''}`);
  if (target && value >= target) process.exitCode = 1;
}

const showTime = (what: string, { elapsed, processor }, target?: number) =>
  show(what, elapsed, `ms, with ${processor.toFixed(1)} ms of processor time`, target);

async function measureHistory(file: string) {
  const store = new Store(file, MIGRATIONS);
  // A server has made its first query long before anyone opens the history.
  await store.clusters.idOf(IDENTITY);
  const monitors = new Map([['bench', { identity: async () => IDENTITY }]]);
  for (const mutes of [[], [MUTE]]) {
    const history = new History(store, monitors, { list: async () => mutes });
    const open = async () => {
      const page = await history.page('bench');
      if (page?.total !== SNAPSHOTS) throw new Error(`The history holds ${page?.total} snapshots.`);
      if ((page.snapshots[0].verdict.level === 'ok') !== mutes.includes(MUTE))
        throw new Error('The verdict is wrong.');
    };
    const times = [];
    for (let run = 0; run < RUNS; run++) times.push(await timed(open));
    const median = times.toSorted((a, b) => a.elapsed - b.elapsed)[(RUNS - 1) / 2];
    showTime(`First page of ${SNAPSHOTS} snapshots, ${mutes.length} muted, first time`, times[0], 200);
    showTime(`The same, median of ${RUNS}`, median, 200);
  }
  showTime('A pass of retention', await timed(() => store.history.prune({ days: 90, snapshots: SNAPSHOTS })));
  await store.close();
}

console.log(`${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`);
for (const pods of [2, 30, 110]) {
  const { evidence, report } = await snapshotOf({ workers: 97, pods });
  const bytes = (await toBlob(evidence)).length + (await toBlob(report)).length;
  show(`A snapshot of ${report.nodes.length} nodes, ${pods} pods a worker`, bytes / 1000, 'KB', 100);
}

const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-bench-'));
try {
  const file = path.join(folder, 'plumbline.db');
  await fill(file);
  await measureHistory(file);
} finally {
  rmSync(folder, { recursive: true });
}
