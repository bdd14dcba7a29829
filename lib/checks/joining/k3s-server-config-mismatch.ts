import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { configOf } from '@/lib/knowledge/installers/rancher';
import { eventsOn, serviceOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';
import { isReady } from '@/lib/topology/joins/attempts';
import { differences, type Difference } from '@/lib/fixes/rancher-flags';
import { distributionOn, isServer, rancherSetting, rancherSettings, unitOn } from '@/lib/fixes/rancher';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';

interface Mismatched {
  name: string;
  machine: Machine;
  events: Known<'event'>[];
  differing: Difference[];
}

/** The line of config.yaml that gives the founder's value. */
function lineFor({ flag, theirs }: Difference): string {
  if (flag === 'disable-service-lb')
    return `${theirs.value === 'true' ? 'add' : 'remove'} servicelb under "disable:"`;
  return theirs.isDefault ? `remove ${flag}` : `set "${flag}: ${theirs.value}"`;
}

function mismatchedOn(machine: Machine, founder: Machine | undefined, topology: Topology): Mismatched[] {
  const { name } = machine;
  const starts = eventsOn(machine.facts, 'rancher-up');
  const events = eventsOn(machine.facts, 'rancher-flag-mismatched', 'rancher-config-mismatch').filter(
    ({ origin }) => !starts.some((start) => isLater(start.origin, origin)),
  );
  const isJoining = rancherSetting(topology, name, 'server') && isServer(topology, machine);
  const isUp =
    starts.length > 0 || serviceOn(machine.facts, unitOn(topology, machine, true))?.state === 'active';
  if (isReady(machine) || (events.length === 0 && (!isJoining || isUp))) return [];
  const differing = founder && founder !== machine ? differences(topology, machine, founder) : [];
  return events.length + differing.length > 0 ? [{ name, machine, events, differing }] : [];
}

function describe(hosts: NonEmpty<Mismatched>, founder: Machine | undefined, topology: Topology): Problem {
  const [first] = hosts;
  const named = hosts.flatMap(({ events }) => events.flatMap(({ subject }) => subject ?? []));
  const flags = unique([...named, ...hosts.flatMap(({ differing }) => differing.map(({ flag }) => flag))]);
  const distribution = distributionOn(topology, first.name);
  const config = configOf(distribution);
  const others = founder && founder !== first.machine ? founder.name : 'the first server';
  const isProved = hosts.every(
    ({ events, differing }) =>
      events.length > 0 || differing.some(({ own, theirs }) => !own.isDefault && !theirs.isDefault),
  );
  const show = sh`sudo cat ${config}; systemctl cat ${unitOn(topology, first.machine, true)}`;
  return {
    severity: 'error',
    nodes: hosts,
    title: `${who(hosts, 'host')} cannot join as a server: it differs from ${others} in ${list(flags) || 'a critical setting'}`,
    effect: `Every server must have the same network and component settings, so ${distribution} exits at each start there.`,
    settle: isProved
      ? undefined
      : { text: 'See whether those are set elsewhere, on either server.', on: first.name, command: show },
    compared: first.differing.flatMap(({ flag, own, theirs }) => [
      {
        label: `${flag} on ${first.name}`,
        value: own.value,
        note: own.isDefault ? 'the default' : undefined,
        wrong: true,
      },
      {
        label: `${flag} on ${others}`,
        value: theirs.value,
        note: theirs.isDefault ? 'the default' : undefined,
      },
    ]),
    evidence: hosts.flatMap(({ events, differing }) => [
      ...events.map(quoteEvent),
      ...differing.flatMap(({ flag, own, theirs }) =>
        [own, theirs]
          .filter(({ isDefault }) => !isDefault)
          .map(({ origin, value }) => quoteHost(origin, `${flag}: ${value}`, value)),
      ),
    ]),
    fix: {
      steps: onEach(hosts, ({ name, machine, differing }) => [
        differing.length > 0
          ? {
              text: `In ${config}, ${list(differing.map(lineFor), 14)}. A flag in the unit overrides that file.`,
              on: name,
            }
          : {
              text: `Run this on ${others}, and give ${name} the same settings in ${config}.`,
              command: show,
            },
        {
          text: 'Start it again.',
          on: name,
          command: sh`sudo systemctl restart ${unitOn(topology, machine, true)}`,
        },
      ]),
      confirm: HOST_IS_LISTED,
    },
  };
}

export const k3sServerConfigMismatch: Check = {
  id: 'k3s-server-config-mismatch',
  family: 'joining',
  title: 'k3s or RKE2 servers disagree on a critical setting',
  explanation:
    'A joining server does not inherit the settings of the first. It compares its ranges, its flannel backend and its disabled components with those of the cluster, and exits when one differs.',
  proof:
    'A server logs a critical configuration mismatch, or its settings differ from those of the first server.',
  quietOn: [
    'The notice that the token has no CA hash',
    'Agents',
    'Settings that may differ, such as tls-san',
  ],
  remedy: 'Give all servers the same settings.',
  breaks: ['preflight', 'kubelet'],
  run(topology) {
    const { machines } = topology;
    const hosts = machines.all.filter(
      ({ name, facts, node }) =>
        node?.rancher ??
        rancherSettings(topology, name).length +
          eventsOn(facts, 'rancher-flag-mismatched', 'rancher-config-mismatch').length >
          0,
    );
    if (hosts.length === 0) return NOT_APPLICABLE;
    const servers = hosts.filter((machine) => isServer(topology, machine));
    const founder =
      servers.find(({ name }) => rancherSetting(topology, name, 'cluster-init')?.value === 'true') ??
      servers.find(
        ({ name }) => rancherSettings(topology, name).length > 0 && !rancherSetting(topology, name, 'server'),
      ) ??
      servers.find(isReady);
    const mismatched = hosts.flatMap((machine) => mismatchedOn(machine, founder, topology));
    return isNonEmpty(mismatched) ? [describe(mismatched, founder, topology)] : [];
  },
};
