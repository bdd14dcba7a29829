import { etcdctl, etcdHost, workingMember, type Aim } from '@/lib/fixes/etcd/etcdctl';
import { copyData, serviceOn } from '@/lib/fixes/etcd/installation';
import type { FixStep } from '@/lib/knowledge/fix';
import { NOW } from '@/lib/knowledge/saving';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { serversKeepEtcd } from '@/lib/topology/install';
import { isMaster } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { copyDatabase, datastoreOn, findDatastore } from './datastore';

const PRIVATE = 'It holds every Secret, so keep it private.';

/** Works while etcd is full, and while the API is down. */
export function saveSnapshot(topology: Topology, aim: Aim): FixStep[] {
  const on = etcdHost(topology, aim);
  const { operated, backUp } = topology.install.profile.datastore;
  if (operated && backUp)
    return [{ text: `Save a snapshot of etcd. ${PRIVATE}`, ...backUp(on), backup: true }];
  const { dataDir, inPod } = serviceOn(topology, on ?? '');
  const saveTo = (file: string) =>
    etcdctl(topology, 'Save a snapshot of etcd.', ['snapshot', 'save', file], aim);
  // etcd's pod can write only to its data directory.
  const isFromPod = inPod && saveTo('').command?.includes(' exec ');
  const file = isFromPod ? `${dataDir}/snapshot.db` : 'snapshot.db';
  const save = saveTo(file);
  return [
    { ...save, backup: true },
    {
      text: `Move it to where the next one does not overwrite it, and copy it to another machine. ${PRIVATE}`,
      on: isFromPod ? on : save.on,
      command: `${sh`sudo mv ${file}`} /var/lib/etcd-snapshot-${NOW}.db`,
    },
  ];
}

function backUpRancher(topology: Topology, on: string | undefined): FixStep[] {
  const datastore = datastoreOn(topology, on ?? '');
  if (datastore === 'external')
    return [{ text: 'Back up the database in datastore-endpoint with its own tools.', backup: true }];
  if (datastore === 'etcd') {
    const command = sh`sudo ${topology.install.installer ?? ''} etcd-snapshot save`;
    return [{ text: 'Save a snapshot of etcd.', on, command, backup: true }];
  }
  const copy = copyDatabase(topology, on);
  return [
    ...(datastore ? [] : [findDatastore(topology, on)]),
    {
      ...copy,
      text: `${copy.text} k3s stops meanwhile, so that the copy is whole. Pods keep running.`,
      command: `sudo systemctl stop k3s && ${copy.command} && sudo systemctl start k3s`,
    },
  ];
}

const findInstaller = (on: string | undefined): FixStep => ({
  text: `On a master, see what keeps the cluster's data. For etcd, give the next command the address and the certificates that this shows. For k3s or RKE2, add this output to the evidence to get their steps.`,
  on,
  command: 'ps -ww -o args= -C etcd,kube-apiserver,k3s,k3s-server,rke2',
});

/** Saves the cluster's datastore, in the way that its installer and its state allow. `avoid` is not relied on. */
export function backUpCluster(topology: Topology, avoid?: EtcdMemberView): FixStep[] {
  const { install, etcd, machines } = topology;
  const member = workingMember(topology, avoid) ?? etcd.members[0];
  const on = member?.machine ?? machines.all.find(isMaster)?.name;
  const { backUp, embedded } = install.profile.datastore;
  if (install.managedBy) return [{ text: `Back up the cluster with ${install.managedBy}.`, backup: true }];
  const isDown = member && (etcd.quorum?.held === false || member.state === 'down');
  // An installer with a backup of its own may keep its data where no shell can copy it.
  if (isDown && (embedded || !backUp)) return [copyData(topology, member.machine)];
  if (backUp) return [{ text: `Back up the cluster's data. ${PRIVATE}`, ...backUp(on), backup: true }];
  if (serversKeepEtcd(install)) return backUpRancher(topology, on);
  const isKnown = etcdHost(topology, { avoid }) !== undefined;
  return [...(isKnown ? [] : [findInstaller(on)]), ...saveSnapshot(topology, { avoid })];
}
