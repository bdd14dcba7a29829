/** Cuts etcd down to one member, which keeps the data that it has. */
import { chain } from '@/lib/fixes/commands';
import { otherServers, rejoinServer, resetServer } from '@/lib/fixes/servers';
import type { FixStep } from '@/lib/knowledge/fix';
import {
  PARKED,
  startStaticPods,
  stopStaticPods,
  WAIT_FOR_API,
  waitUntil,
} from '@/lib/knowledge/installers/static-pods';
import { isLost } from '@/lib/topology/etcd/health';
import { etcdSetting } from '@/lib/topology/etcd/settings';
import { serversKeepEtcd } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import {
  copyData,
  findEtcd,
  moveDataAside,
  openWith,
  serviceOn,
  serviceStep,
  setDataAside,
} from './installation';

const FORCE = 'Start etcd with --force-new-cluster, which drops every other member';
const UNFORCE = 'Take the flag out: left in, it would drop new members at every start.';

function forceStaticPod({ facts }: Topology, on: string): FixStep[] {
  const manifest = `${PARKED}/etcd.yaml`;
  const [metrics = ''] = etcdSetting(facts, on, 'listen-metrics-urls')?.urls ?? [];
  const health = `${/^http:\/\/[\w.:]+$/.test(metrics) ? metrics : 'http://127.0.0.1:2381'}/health`;
  return [
    { text: 'Stop the control plane.', on, command: stopStaticPods(), harm: 'outage' },
    {
      text: `${FORCE}, and wait until it is healthy.`,
      on,
      command: chain(
        sh`sudo sed -i -E ${String.raw`s/^( *- )etcd$/&\n\1--force-new-cluster/`} ${manifest}`,
        startStaticPods('etcd'),
        waitUntil(`curl -fsm 5 --noproxy "*" ${health}`),
      ),
      harm: 'data-loss',
    },
    {
      text: `${UNFORCE} Then start the control plane.`,
      on,
      command: chain(
        stopStaticPods('etcd'),
        sh`sudo sed -i /force-new-cluster/d ${manifest}`,
        startStaticPods(),
      ),
    },
  ];
}

function forceUnit(topology: Topology, on: string): FixStep[] {
  const { restart, settings } = serviceOn(topology, on);
  const config = etcdSetting(topology.facts, on, 'config-file')?.value;
  const variable = 'ETCD_FORCE_NEW_CLUSTER';
  const inFile = (file: string, line: string) => ({
    set: sh`printf '\\n%s\\n' ${line} | sudo tee -a ${file}`,
    unset: sh`sudo sed -i ${`/^${line}$/d`} ${file}`,
  });
  const inSystemd = {
    set: `sudo systemctl set-environment ${variable}=true`,
    unset: `sudo systemctl unset-environment ${variable}`,
  };
  // Given a config file, etcd ignores variables. kubespray may run it in a container, which sees only its own file.
  const { set, unset } = config
    ? inFile(config, 'force-new-cluster: true')
    : topology.install.profile.datastore.unit
      ? inFile(settings, `${variable}=true`)
      : inSystemd;
  return [
    { text: `${FORCE}.`, on, command: `${set} && ${restart}`, harm: 'data-loss' },
    { text: UNFORCE, on, command: unset },
  ];
}

/** `when` opens the first step. What becomes of the other members is left to the caller. */
export function forceOneMember(topology: Topology, on: string, when: string): FixStep[] {
  const { installer, profile } = topology.install;
  const before = openWith(when, [...findEtcd(topology, on), copyData(topology, on)]);
  if (!profile.datastore.keptBy)
    return [...before, { text: `Follow ${installer}'s own steps to recover etcd.`, on, harm: 'data-loss' }];
  const running = topology.etcd.members
    .filter((member) => member.machine !== on && !isLost(member))
    .map(({ machine }) => machine);
  const force = serviceOn(topology, on).inPod ? forceStaticPod : forceUnit;
  return [
    ...before,
    ...running.map((machine): FixStep => ({
      ...serviceStep(topology, machine, 'stop', `Stop ${machine}, which is about to be dropped.`),
      harm: 'outage',
    })),
    ...(serversKeepEtcd(topology.install) ? resetServer(topology, on) : force(topology, on)),
  ];
}

function dropOthers(topology: Topology, survivor: string): FixStep[] {
  const others = topology.etcd.members.filter(({ machine }) => machine !== survivor);
  const lost = others.filter(isLost).map(({ machine }) => machine);
  const nodes = topology.etcd.layout === 'stacked' && serviceOn(topology, survivor).inPod ? lost : [];
  const forget: FixStep = {
    text: `Once the API answers, delete the Node of ${list(nodes)}. A master that comes back must be reset, and join anew.`,
    command: `${WAIT_FOR_API} && ${sh`kubectl delete node ${nodes} --ignore-not-found`}`,
    harm: 'data-loss',
  };
  return [
    ...(nodes.length > 0 ? [forget] : []),
    ...others
      .filter(({ machine }) => !nodes.includes(machine))
      .map((member) => ({
        ...(isLost(member)
          ? setDataAside(topology, member.machine)
          : moveDataAside(topology, member.machine)),
        text: `${member.machine} must not run with its old data. If it is to come back, move that aside, and add it as a new member.`,
      })),
  ];
}

/** The last resort without quorum: one member carries on alone. */
export const carryOnAlone = (
  topology: Topology,
  machine: string,
  when = `Only if the lost members are gone for good, carry on with ${machine} alone, by this step and all that follow.`,
): FixStep[] => [
  ...forceOneMember(topology, machine, when),
  ...(serversKeepEtcd(topology.install)
    ? otherServers(topology, machine).flatMap((other) => rejoinServer(topology, other, machine))
    : dropOthers(topology, machine)),
];
