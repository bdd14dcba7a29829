import type { FixStep } from '@/lib/checks/finding';
import { copyDatabase, copyFolder } from '@/lib/checks/fixes/datastore';
import { etcdProgramOn, etcdSetting } from '@/lib/topology/etcd-settings';
import { exists } from '@/lib/topology/host';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import { isRancher, type Installer } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { etcdctl, removeMember } from './etcdctl';

/** How etcd is run on a machine. All but `settings` and `dataDir` are commands. */
interface Service {
  settings: string;
  dataDir?: string;
  inPod?: true;
  logs: string;
  stop: string;
  start: string;
  restart: string;
}

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml';
const PARKED_MANIFEST = '/etc/kubernetes/etcd.yaml.stopped';
const READS_CONTAINERS = /crictl|kubectl|\/var\/log\/(pods|containers)\//;

const STATIC_POD: Service = {
  settings: MANIFEST,
  inPod: true,
  dataDir: '/var/lib/etcd',
  logs: `sudo crictl logs --tail 50 "$(sudo crictl ps -aq --name '^etcd$' | head -n 1)"`,
  stop: sh`sudo mv ${MANIFEST} ${PARKED_MANIFEST}`,
  start: sh`sudo mv ${PARKED_MANIFEST} ${MANIFEST}`,
  restart: `sudo systemctl start kubelet && sudo crictl ps -q --name '^etcd$' | xargs -r sudo crictl stop`,
};

const unit = (name: string, settings: string, dataDir?: string): Service => ({
  settings,
  dataDir,
  logs: sh`sudo journalctl -u ${name} -n 50 --no-pager`,
  stop: sh`sudo systemctl stop ${name}`,
  start: sh`sudo systemctl start ${name}`,
  restart: sh`sudo systemctl restart ${name}`,
});

const EMBEDDED: Partial<Record<Installer, Service>> = {
  k3s: unit('k3s', '/etc/rancher/k3s/config.yaml', '/var/lib/rancher/k3s/server/db/etcd'),
  rke2: {
    ...unit('rke2-server', '/etc/rancher/rke2/config.yaml', '/var/lib/rancher/rke2/server/db/etcd'),
    // Stopping the unit leaves etcd's pod running.
    stop: 'sudo rke2-killall.sh',
  },
  k0s: unit('k0scontroller', '/etc/k0s/k0s.yaml', '/var/lib/k0s/etcd'),
};

export function serviceOn({ facts, install: { installer } }: Topology, machine: string): Service {
  const embedded = installer && EMBEDDED[installer];
  if (embedded) return embedded;
  const program = etcdProgramOn(facts, machine);
  const file = facts
    .on(machine, 'setting')
    .find((setting) => setting.area === 'etcd' && setting.file?.startsWith('/'))?.file;
  const inPod =
    program?.pod !== undefined ||
    facts.one('kubeadmConfig')?.externalEtcd === null ||
    exists(facts, machine, MANIFEST)?.is ||
    file === MANIFEST ||
    facts.on(machine, 'container').some((container) => container.program === 'etcd') ||
    facts
      .on(machine, 'logTail')
      .some((tail) => tail.program === 'etcd' && READS_CONTAINERS.test(tail.origin.locator));
  const onHost =
    installer === 'kubespray'
      ? unit('etcd', '/etc/etcd.env', '/var/lib/etcd')
      : unit('etcd', file ?? "etcd's settings");
  const service = inPod ? STATIC_POD : onHost;
  return { ...service, dataDir: etcdSetting(facts, machine, 'data-dir')?.value ?? service.dataDir };
}

export function serviceStep(
  topology: Topology,
  machine: string,
  action: 'logs' | 'stop' | 'start' | 'restart',
  text: string,
): FixStep {
  return { text, on: machine, command: serviceOn(topology, machine)[action] };
}

/** The backup of an etcd that cannot give a snapshot. */
export function copyData(topology: Topology, on: string): FixStep {
  if (isRancher(topology.install)) return copyDatabase(topology, on);
  const { dataDir } = serviceOn(topology, on);
  const text = dataDir ? "Copy etcd's data." : "Copy etcd's data. DATA_DIR is its --data-dir.";
  return { text, on, command: copyFolder(dataDir ?? 'DATA_DIR'), backup: true };
}

/** Stops a member, and moves its data aside so that it can be put back. */
export function setDataAside(topology: Topology, machine: string): FixStep[] {
  const { dataDir } = serviceOn(topology, machine);
  // The directory may be a mount, or one that etcd's user cannot make again. Only k3s and RKE2 keep more in it.
  const data = isRancher(topology.install) ? dataDir : dataDir && `${dataDir}/member`;
  const move = data
    ? { text: 'Move its data aside.', command: sh`sudo mv -T ${data} ${`${data}.old`}` }
    : { text: 'Move the "member" folder out of its --data-dir.' };
  return [
    serviceStep(topology, machine, 'stop', 'Stop it, and wait until its process has gone.'),
    { ...move, on: machine },
  ];
}

/** Starts a member that has no data, so that it copies the cluster's. */
export function startAsJoiner(topology: Topology, machine: string): FixStep {
  const { settings } = serviceOn(topology, machine);
  const change = isRancher(topology.install)
    ? 'remove cluster-init, and point "server" at a working server'
    : 'set initial-cluster-state to "existing", and list every member in initial-cluster';
  const file = settings === MANIFEST ? PARKED_MANIFEST : settings;
  return serviceStep(topology, machine, 'start', `In ${file}, ${change}. Then start it.`);
}

/** Takes a member out, and brings it back with a fresh copy of the data. */
export function replaceMember(topology: Topology, member: EtcdMemberView): FixStep[] {
  const { name, machine, peerUrls } = member;
  const emptied = setDataAside(topology, machine);
  const started = startAsJoiner(topology, machine);
  if (isRancher(topology.install)) {
    const remove = {
      text: 'Delete its Node, which removes the member.',
      command: sh`kubectl delete node ${machine}`,
    };
    return [...emptied, remove, started];
  }
  const add = ['member', 'add', name || machine, `--peer-urls=${peerUrls.join() || 'PEER_URL'}`];
  return [
    ...emptied,
    removeMember(topology, 'Remove it from the cluster.', member),
    etcdctl(topology, 'Add it again. This prints the initial-cluster that it needs.', add, { avoid: member }),
    started,
  ];
}

/** The last resort without quorum: one member carries on alone, with the data that it has. */
export function carryOnAlone(topology: Topology, machine: string): FixStep[] {
  const { installer } = topology.install;
  const { settings, stop, start } = serviceOn(topology, machine);
  const when = 'Only if the lost members are gone for good: copy the data directory, then';
  if (installer === 'k3s' || installer === 'rke2') {
    const reset = sh`sudo ${installer} server --cluster-reset`;
    const command = `${stop} && ${reset} && ${start}`;
    return [{ text: `${when} reset etcd to this one member.`, on: machine, command, harm: 'data-loss' }];
  }
  const text = `${when} start this member once with --force-new-cluster in ${settings}, and take the flag out again.`;
  return [{ text, on: machine, harm: 'data-loss' }];
}
