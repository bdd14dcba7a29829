/** Puts the whole cluster back to a snapshot. */
import { databaseFolder } from '@/lib/fixes/datastore';
import { otherServers, rejoinServer, resetServer, stopServer } from '@/lib/fixes/servers';
import type { FixStep } from '@/lib/knowledge/fix';
import {
  startStaticPods,
  stopStaticPods,
  WAIT_FOR_API,
  MANIFESTS,
} from '@/lib/knowledge/installers/static-pods';
import { NOW } from '@/lib/knowledge/saving';
import { etcdProgramOn, etcdSetting } from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { runs } from '@/lib/topology/host';
import { serversKeepEtcd } from '@/lib/topology/install';
import { isMaster } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { isAtLeast } from '@/lib/util/version';
import { copyData, findEtcd, openWith, serviceOn, serviceStep } from './installation';

const SNAPSHOT = 'SNAPSHOT';
const IMAGE = `"$(sudo awk '$1 == "image:" {print $2}' ${MANIFESTS}/etcd.yaml)"`;

/** Otherwise revisions go backwards, and watchers keep objects that no longer exist. */
const BUMP = ['--bump-revision', '1000000000', '--mark-compacted'];

const canBump = (version: string) =>
  isAtLeast(version, '3.5.10') || (isAtLeast(version, '3.4.27') && !isAtLeast(version, '3.5'));

/** 3.6 took the restore out of etcdctl, and Kubernetes' images of 3.5 have no etcdutl. */
function restorers(version: string | undefined) {
  const tool = (program: string, flags: string[], when = '') => ({ program, flags, when });
  if (version && isAtLeast(version, '3.6') !== undefined)
    return [tool(isAtLeast(version, '3.6') ? 'etcdutl' : 'etcdctl', canBump(version) ? BUMP : [])];
  return [
    tool('etcdutl', BUMP, ' This is for etcd 3.6 and later.'),
    tool(
      'etcdctl',
      BUMP,
      ' Take this one instead before etcd 3.6, and leave out the last two flags before 3.5.10.',
    ),
  ];
}

/** kubeadm puts no tool of etcd's on the host, but the image has them. `run` is given the paths that the tool sees. */
function runTool(
  topology: Topology,
  on: string,
  program: string,
  run: (snapshot: string, dataDir: string) => string[],
): string {
  const { dataDir = 'DATA_DIR', inPod } = serviceOn(topology, on);
  // Before 3.4, etcdctl speaks v2 unless told otherwise.
  const api = program === 'etcdctl' ? ['ETCDCTL_API=3'] : [];
  if (!inPod) return sh`sudo ${[...api, program, ...run(SNAPSHOT, dataDir)]}`;
  const mounts = [
    [SNAPSHOT, '/snapshot.db'],
    [dataDir, '/data'],
  ];
  const env = api.flatMap((variable) => ['--env', variable]);
  const args = run('/snapshot.db', '/data');
  const runtime = topology.machines.named(on)?.node?.runtime ?? '';
  const isCrio = runtime.startsWith('cri-o') || runs(topology.facts.host(on), 'crio')?.is;
  if (isCrio || runtime.startsWith('docker') || runs(topology.facts.host(on), 'cri-dockerd')?.is) {
    const flags = [...env, ...mounts.flatMap((pair) => ['-v', pair.join(':')]), '--entrypoint', program];
    return `${sh`sudo ${isCrio ? 'podman' : 'docker'} run --rm --security-opt label=disable ${flags}`} ${IMAGE} ${sh`${args}`}`;
  }
  const binds = mounts.flatMap(([from, to]) => [
    '--mount',
    `type=bind,src=${from},dst=${to},options=rbind:rw`,
  ]);
  return `${sh`sudo ctr -n k8s.io run --rm ${[...env, ...binds]}`} ${IMAGE} ${sh`etcd-restore ${program} ${args}`}`;
}

function identityOf({ facts }: Topology, { name, machine, peerUrls, version }: EtcdMemberView) {
  const url = peerUrls[0] ?? etcdSetting(facts, machine, 'initial-advertise-peer-urls')?.value;
  return {
    on: machine,
    name: etcdSetting(facts, machine, 'name')?.value ?? (name || machine),
    url: url ?? `PEER_URL_OF_${machine.replace(/\W+/g, '_')}`,
    isWhole: url !== undefined,
    version: version ?? etcdProgramOn(facts, machine)?.version,
  };
}

/** Nothing has been stopped or moved yet, so a snapshot that is no good costs nothing. */
function unpack(topology: Topology, members: EtcdMemberView[]): FixStep[] {
  const identities = members.map((member) => identityOf(topology, member));
  // Without these, the restored member gets a peer URL on localhost, and no other can ever join it.
  const cluster = identities.map(({ name, url }) => `${name}=${url}`).join();
  return [
    ...identities
      .filter(({ isWhole, version }) => !isWhole || !version)
      .map(({ on }) => ({
        text: "Read etcd's version, and this member's name and peer URL, which the restore needs.",
        on,
        command: serviceOn(topology, on).inPod
          ? sh`sudo grep -E 'image:|--name=|--initial-advertise-peer-urls=' ${MANIFESTS}/etcd.yaml`
          : 'etcd --version && systemctl cat etcd',
      })),
    ...identities.flatMap(({ on, name, url, version }) =>
      restorers(version).map(({ program, flags, when }): FixStep => ({
        harm: 'data-loss',
        text: `Unpack the last good snapshot, to take the data's place below. ${SNAPSHOT} is its full path${members.length > 1 ? ', and every member needs the same one' : ''}.${when}`,
        on,
        command: runTool(topology, on, program, (snapshot, dataDir) => [
          ...['snapshot', 'restore', snapshot, '--data-dir', `${dataDir}/restored`, '--name', name],
          ...['--initial-cluster', cluster, '--initial-advertise-peer-urls', url, ...flags],
        ]),
      })),
    ),
  ];
}

function swapData(topology: Topology, on: string): FixStep {
  const { dataDir = 'DATA_DIR' } = serviceOn(topology, on);
  const [member, restored] = [`${dataDir}/member`, `${dataDir}/restored`];
  return {
    text: 'Put the restored data in place of the old. All that was written after the snapshot is lost.',
    on,
    command: [
      sh`sudo test -d ${restored}/member`,
      `${sh`sudo mv -T ${member} ${member}`}-old-${NOW}`,
      sh`sudo mv -T ${restored}/member ${member}`,
      sh`sudo rmdir ${restored}`,
      // A packaged etcd runs as a user of its own.
      sh`sudo chown -R --reference=${dataDir} ${member}`,
    ].join(' &&\n'),
    harm: 'data-loss',
  };
}

function restoreMembers(topology: Topology, members: NonEmpty<EtcdMemberView>): FixStep[] {
  const hosts = members.map(({ machine }) => machine);
  const inPods = hosts.filter((host) => serviceOn(topology, host).inPod);
  const inUnits = hosts.filter((host) => !inPods.includes(host));
  const masters = topology.machines.all.filter(isMaster).map(({ name }) => name);
  const hasStaticPods = inPods.length > 0 || topology.install.profile.paths.manifests === MANIFESTS;
  const programs = 'kube-apiserver, kube-controller-manager and kube-scheduler';
  const onMasters = (verb: 'stop' | 'start', text: string, ofPods: string): FixStep[] => {
    const known = unique([...masters, ...inPods]);
    const command = hasStaticPods
      ? ofPods
      : `sudo systemctl ${verb} kube-apiserver kube-controller-manager kube-scheduler`;
    return known.length > 0
      ? known.map((on) => ({ text, on, command }))
      : [{ text: `On every master: ${text}`, command }];
  };
  const stops = [
    ...onMasters('stop', `Stop ${programs}, which hold objects that the snapshot lacks.`, stopStaticPods()),
    ...inUnits.map((host) => serviceStep(topology, host, 'stop', 'Stop etcd.')),
  ];
  return [
    ...hosts.flatMap((host) => [...findEtcd(topology, host), copyData(topology, host)]),
    ...unpack(topology, members),
    ...stops.map((step): FixStep => ({ ...step, harm: 'outage' })),
    ...hosts.map((host) => swapData(topology, host)),
    // A unit's start waits for quorum, and so for the members after it.
    ...inUnits.map((on) => ({ text: 'Start etcd.', on, command: 'sudo systemctl start --no-block etcd' })),
    ...onMasters('start', 'Start the control plane.', startStaticPods()),
    { text: 'Wait until the API answers.', command: WAIT_FOR_API },
    {
      text: 'Restart the kubelet, here and on every other node, so that it forgets what it had seen.',
      on: masters[0] ?? inPods[0],
      command: 'sudo systemctl restart kubelet',
    },
  ];
}

/** A restore makes a cluster of one, so it is done on one server, and the others join that. */
function restoreServers(topology: Topology, on: string, others: string[]): FixStep[] {
  return [
    copyData(topology, on),
    {
      text: `List its snapshots. ${SNAPSHOT}, below, is the full path of the last good one.`,
      on,
      command: sh`sudo ls -lt ${databaseFolder(topology, on)}/snapshots`,
    },
    ...others.map((other) =>
      stopServer(topology, other, `Stop ${other}: no server may run during the restore.`),
    ),
    ...resetServer(topology, on, { snapshot: SNAPSHOT }),
    ...others.flatMap((other) => rejoinServer(topology, other, on)),
  ];
}

/** `members` are all the voters, and `when` opens the first step. */
export function restoreSnapshot(
  topology: Topology,
  members: NonEmpty<EtcdMemberView>,
  when: string,
): FixStep[] {
  const { installer, profile } = topology.install;
  const [{ machine }, ...rest] = members;
  const others = unique([...rest.map((member) => member.machine), ...otherServers(topology, machine)]);
  const byOwnTool: FixStep[] = [
    copyData(topology, machine),
    { text: `Restore the last good backup by ${installer}'s own steps.`, on: machine, harm: 'data-loss' },
  ];
  const steps = serversKeepEtcd(topology.install)
    ? restoreServers(topology, machine, others)
    : profile.datastore.keptBy
      ? restoreMembers(topology, members)
      : byOwnTool;
  return openWith(when, steps);
}
