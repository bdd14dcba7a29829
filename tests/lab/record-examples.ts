/** Records examples/ from a real kubeadm cluster of 3 masters and 5 workers. Needs what tier 2 needs. */
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSettings } from '@/lib/config/settings';
import { analyse } from '@/lib/report/analyse';
import { readCluster } from '@/lib/sources/read-cluster';
import { FLANNEL } from '@/tests/support/objects';
import { startHostsLab, type HostsLab } from './hosts-lab';

const EXAMPLES = path.join(import.meta.dirname, '../../examples');
const MASTERS = ['10.77.0.11', '10.77.0.17', '10.77.0.18'];

async function record(lab: HostsLab, name: string, about: object, checks: string[]) {
  const etcd = { ...lab.etcd, etcdEndpoints: MASTERS.map((ip) => `https://${ip}:2379`).join() };
  const self = [process.execPath, ...process.execArgv, import.meta.filename];
  for (let attempt = 0; attempt < 60; attempt++, await sleep(2000)) {
    const evidence = await lab.on('switch', ...self, JSON.stringify({ kubeconfig: lab.kubeconfig, ...etcd }));
    const { findings } = analyse(JSON.parse(evidence), { now: new Date() });
    if (findings.map(({ check }) => check).join() !== checks.join()) continue;
    await mkdir(path.join(EXAMPLES, name), { recursive: true });
    await writeFile(path.join(EXAMPLES, name, 'about.json'), `${JSON.stringify(about, null, 2)}\n`);
    return writeFile(path.join(EXAMPLES, name, 'recorded.json'), evidence);
  }
  throw new Error(`${name} never showed ${checks.join()}`);
}

async function recordAll(lab: HostsLab) {
  for (const master of ['cp2', 'cp3']) {
    await lab.lab('add-host', master);
    await lab.lab('join', master, '--control-plane');
  }
  await lab.kubectl('wait', '--for=condition=Ready', 'pods', '--all', '-A', '--timeout=180s');
  await record(
    lab,
    'healthy',
    { title: 'A healthy cluster', description: 'kubeadm with three masters, stacked etcd and five workers.' },
    [],
  );

  await lab.lab('fault', 'no-cni', 'w2');
  await record(
    lab,
    'not-ready',
    {
      title: 'A node turns NotReady',
      description: "One worker's CNI config was deleted. The cause is listed above its symptom.",
    },
    ['cni-config-missing', 'node-not-ready'],
  );
  await lab.lab('fault', 'clear');

  await lab.kubectl('annotate', '--overwrite', 'node', 'w3', `${FLANNEL}public-ip=10.0.2.15`);
  await lab.on('cp3', 'mv', '/etc/kubernetes/manifests/etcd.yaml', '/etc/kubernetes/');
  await record(
    lab,
    'all-ready-but-broken',
    {
      title: 'Every node is Ready, and two are broken',
      description: "A worker advertises a NAT address to flannel, and a master's etcd member has stopped.",
    },
    ['etcd-member-unreachable', 'flannel-wrong-interface'],
  );
}

// The cluster answers only on the lab's own network, so this file runs itself there to read it.
const [options] = process.argv.slice(2);
if (options) {
  const { clusters } = await loadSettings(JSON.parse(options), {});
  console.log(JSON.stringify(await readCluster(clusters[0])));
} else {
  const lab = await startHostsLab(6);
  await recordAll(lab).finally(lab.down);
}
