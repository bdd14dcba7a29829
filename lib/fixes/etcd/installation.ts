import { copyDatabase, databaseFolder } from '@/lib/fixes/datastore';
import type { FixStep } from '@/lib/knowledge/fix';
import { startStaticPods, stopStaticPods, MANIFESTS } from '@/lib/knowledge/installers/static-pods';
import { NOW, copyFolder } from '@/lib/knowledge/saving';
import { etcdProgramOn, etcdSetting } from '@/lib/topology/etcd/settings';
import { exists } from '@/lib/topology/host';
import { serversKeepEtcd } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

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

const MANIFEST = `${MANIFESTS}/etcd.yaml`;
const READS_CONTAINERS = /crictl|kubectl|\/var\/log\/(pods|containers)\//;

const STATIC_POD: Service = {
  settings: MANIFEST,
  inPod: true,
  dataDir: '/var/lib/etcd',
  logs: `sudo crictl logs --tail 50 "$(sudo crictl ps -aq --name '^etcd$' | head -n 1)"`,
  stop: stopStaticPods('etcd'),
  start: startStaticPods('etcd'),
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

export function serviceOn(topology: Topology, machine: string): Service {
  const { facts, install } = topology;
  const { units, paths, datastore } = install.profile;
  if (datastore.embedded) {
    const service = { ...unit(units.server, paths.config ?? "etcd's settings"), ...datastore.embedded };
    return serversKeepEtcd(install)
      ? { ...service, dataDir: `${databaseFolder(topology, machine)}/etcd` }
      : service;
  }
  if (datastore.operated) return unit('etcd', datastore.operated.settings, STATIC_POD.dataDir);
  const program = etcdProgramOn(facts, machine);
  const own = facts.host(machine);
  const file = own
    .on('setting')
    .find((setting) => setting.area === 'etcd' && setting.file?.startsWith('/'))?.file;
  const inPod =
    program?.pod !== undefined ||
    facts.one('kubeadmConfig')?.externalEtcd === null ||
    facts.one('setup')?.etcdInPods === true ||
    exists(own, MANIFEST)?.is ||
    file === MANIFEST ||
    own.on('container').some((container) => container.program === 'etcd') ||
    own.on('logTail').some((tail) => tail.program === 'etcd' && READS_CONTAINERS.test(tail.origin.locator));
  const onHost = unit('etcd', datastore.unit?.settings ?? file ?? "etcd's settings", datastore.unit?.dataDir);
  const service = inPod ? STATIC_POD : onHost;
  return { ...service, dataDir: etcdSetting(facts, machine, 'data-dir')?.value ?? service.dataDir };
}

/** Where the installer operates etcd, a step that would go behind its back is left to it. */
export function byHand({ install: { profile } }: Topology, step: FixStep): FixStep {
  if (!profile.datastore.operated) return step;
  return { ...step, text: `${step.text} Use ${profile.title}'s own way to do that.`, command: undefined };
}

export function serviceStep(
  topology: Topology,
  machine: string,
  action: 'logs' | 'stop' | 'start' | 'restart',
  text: string,
): FixStep {
  const { operated } = topology.install.profile.datastore;
  if (operated && action === 'logs') return { text, ...operated.logs(machine) };
  return byHand(topology, { text, on: machine, command: serviceOn(topology, machine)[action] });
}

export function changeSettings(topology: Topology, on: string, change: string): FixStep {
  const { settings, restart } = serviceOn(topology, on);
  return byHand(topology, { text: `In ${settings}, ${change}. Then restart it.`, on, command: restart });
}

/** The backup of an etcd that cannot give a snapshot. */
export function copyData(topology: Topology, on: string): FixStep {
  if (serversKeepEtcd(topology.install)) return copyDatabase(topology, on);
  const { dataDir } = serviceOn(topology, on);
  const text = dataDir ? "Copy etcd's data." : "Copy etcd's data. DATA_DIR is its --data-dir.";
  return byHand(topology, { text, on, command: copyFolder(dataDir ?? 'DATA_DIR'), backup: true });
}

/** Where the evidence does not show how etcd is run, the steps are for a unit called etcd. */
export function findEtcd(topology: Topology, on: string): FixStep[] {
  if (serviceOn(topology, on).dataDir) return [];
  const text =
    'See how etcd is run. The steps below are for a unit called etcd. If it is run in another way, add this output to the evidence to get the steps for that.';
  return [{ text, on, command: sh`ls ${MANIFESTS}\nsystemctl cat etcd` }];
}

/** Of a member that is stopped. The data can be put back. */
export function moveDataAside(topology: Topology, on: string): FixStep {
  const { dataDir = 'DATA_DIR' } = serviceOn(topology, on);
  // The directory may be a mount, or one that etcd's user cannot make again. Only k3s and RKE2 keep more in it.
  const data = serversKeepEtcd(topology.install) ? dataDir : `${dataDir}/member`;
  return byHand(topology, {
    text: `Move its data aside.${dataDir === 'DATA_DIR' ? ' DATA_DIR is its --data-dir.' : ''}`,
    on,
    command: `${sh`sudo mv -T ${data} ${data}`}-old-${NOW}`,
    harm: 'data-loss',
  });
}

export function setDataAside(topology: Topology, on: string): FixStep {
  const move = moveDataAside(topology, on);
  return {
    ...move,
    text: `Stop it. ${move.text}`,
    command: move.command && `${serviceOn(topology, on).stop} &&\n${move.command}`,
  };
}

/** Says in the first of some steps when they apply. */
export const openWith = (when: string, steps: FixStep[]): FixStep[] =>
  steps.map((step, index) => (index === 0 ? { ...step, text: `${when} ${step.text}` } : step));
