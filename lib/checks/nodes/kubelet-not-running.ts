import type { Check, Problem } from '@/lib/checks/check';
import type { Quote } from '@/lib/checks/finding';
import { kubeletUnit, onEach, readKubeletLog, restartKubelet } from '@/lib/checks/fixes/services';
import { describedHosts, unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent, quoteHost } from '@/lib/checks/quote';
import { originOf, type Known } from '@/lib/evidence/known';
import { eventsOn, isLater, openEvent, runs, serviceOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined, RANCHER_UNITS } from '@/lib/topology/membership';
import { conditionOf, isOutdated } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';

const UNITS = ['kubelet', ...RANCHER_UNITS];

interface Stopped {
  name: string;
  machine: Machine;
  /** It starts and exits, rather than having been stopped. */
  exits: boolean;
  disabled: boolean;
  /** Its own last words are in the evidence. */
  saidWhy: boolean;
  quotes: Quote[];
}

/** Its last failure in the log, unless it has started since. */
function lastFailure({ facts }: Topology, name: string): Known<'event'> | undefined {
  const starts = eventsOn(facts, name, 'kubelet-started');
  const failed = eventsOn(facts, name, 'unit-failed').find(
    ({ subject = '', origin }) =>
      UNITS.includes(subject) && !starts.some((start) => isLater(start.origin, origin)),
  );
  return openEvent(facts, name, 'kubelet-exited', 'kubelet-started') ?? failed;
}

/** What the host's present state says: quotes when it is down, none when it runs, undefined when unknown. */
function stateQuotes({ facts }: Topology, name: string): Quote[] | undefined {
  const services = UNITS.flatMap((unit) => serviceOn(facts, name, unit) ?? []).filter(
    ({ state }) => state && state !== 'absent',
  );
  const process = runs(facts, name, 'kubelet', 'k3s', 'rke2');
  const troubled = services.find(({ state }) => state === 'restarting' || state === 'failed');
  if (process?.is)
    return troubled?.state === 'restarting'
      ? [quoteHost(originOf(troubled, 'state'), `${troubled.unit}.service: restarting`, 'restarting')]
      : [];
  if (!process && services.some(({ state }) => state === 'active')) return [];
  // systemctl calls a unit that does not exist inactive, too.
  const service =
    troubled ?? services.find(({ enabled }) => enabled) ?? services.find(({ unit }) => unit === 'kubelet');
  const quotes = [
    ...(service && service.state !== 'starting'
      ? [quoteHost(originOf(service, 'state'), `${service.unit}.service: ${service.state}`, service.state)]
      : []),
    ...(process ? [quoteHost(process.origin, 'No kubelet is among its processes.')] : []),
  ];
  return quotes.length > 0 ? quotes : undefined;
}

function stoppedOn(machine: Machine, topology: Topology): Stopped[] {
  const { facts, install } = topology;
  const { name } = machine;
  const state = stateQuotes(topology, name);
  const failure = lastFailure(topology, name);
  const joined = hasJoined(facts, machine);
  const isDown = state ? state.length > 0 : failure && conditionOf(machine, 'Ready')?.status !== 'True';
  // Until its host joins, a packaged kubelet exits every ten seconds by design.
  const shouldRun = joined ?? failure?.type === 'kubelet-exited';
  if (!isDown || !shouldRun || (state?.[0] && isOutdated(state[0].origin, machine))) return [];
  const service = serviceOn(facts, name, kubeletUnit(machine, install));
  const exits = service?.state === undefined ? failure !== undefined : service.state !== 'inactive';
  const quotes = [...(state ?? []), ...(failure && exits ? [quoteEvent(failure)] : [])];
  return [
    {
      name,
      machine,
      exits,
      quotes,
      disabled: service?.enabled === false,
      saidWhy: exits && failure?.type === 'kubelet-exited',
    },
  ];
}

function describe(group: NonEmpty<Stopped>, { install }: Topology): Problem {
  const [{ exits, machine: first }] = group;
  const steps = onEach(group, ({ machine, disabled, saidWhy }) => [
    ...(exits
      ? [
          readKubeletLog(
            machine,
            install,
            saidWhy
              ? 'Repair what its last message names. The lines before that may say more.'
              : 'Read why it exits.',
          ),
        ]
      : []),
    restartKubelet(machine, install, exits ? 'Then start it again.' : 'Start it.'),
    ...(disabled
      ? [
          {
            text: 'Have it start at boot.',
            on: machine.name,
            command: sh`sudo systemctl enable ${kubeletUnit(machine, install)}`,
          },
        ]
      : []),
  ]);
  return {
    severity: 'error',
    nodes: group,
    title: `The kubelet on ${who(group)} ${exits ? 'keeps exiting' : 'is stopped'}`,
    effect:
      'Nothing starts or restarts pods there. A registered node turns NotReady, and its pods are evicted after five minutes.',
    evidence: group.flatMap(({ quotes }) => quotes),
    fix: {
      steps,
      confirm: {
        text: 'It is still active half a minute later.',
        on: first.name,
        command: sh`systemctl is-active ${kubeletUnit(first, install)}`,
      },
    },
  };
}

export const kubeletNotRunning: Check = {
  id: 'kubelet-not-running',
  family: 'nodes',
  title: 'Kubelet not running',
  explanation:
    'The API shows only that a node has gone silent. Its host shows whether the kubelet was stopped, or starts and exits, and then its last message names the reason. k3s and RKE2 run the kubelet within their own service.',
  proof:
    "On a host that has joined, the kubelet's service is down, its process is missing, or its log ends in an exit.",
  quietOn: ['A kubelet that waits for its first init or join', 'Errors that a later start has ended'],
  remedy: 'Repair what its log names, and start it.',
  explainedBy: ['cloud-metadata-unreachable', 'host-disk-full'],
  run(topology, { byCause }) {
    const hosts = describedHosts(topology);
    const stopped = byCause(hosts.flatMap((machine) => stoppedOn(machine, topology)));
    const problems = stopped.flatMap((group) =>
      [...groupBy(group, ({ exits }) => exits).values()].map((alike) => describe(alike, topology)),
    );
    return unlessUnseen(
      problems,
      hosts.some(({ name }) => stateQuotes(topology, name)),
    );
  },
};
