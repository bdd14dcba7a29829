import type { Check, Problem } from '@/lib/checks/check';
import type { Quote } from '@/lib/checks/finding';
import { describedHosts, unlessUnseen } from '@/lib/checks/hosts';
import { isReady, unreachableJoins } from '@/lib/checks/joining/attempts';
import { quoteEvent, quoteHost } from '@/lib/checks/quote';
import type { Known } from '@/lib/evidence/known';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { isLater } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { describeBlocked, machinesOf } from './blocked';
import { blocksOf, sawFirewall } from './blocks';
import { isSingleNode, Peers } from './peers';
import { isUnanswered, pingOf, quoteProbe } from './symptoms';

const API_PORT = 6443;
/** RKE2's nodes register here before they use the API. */
const SUPERVISOR_PORT = 9345;

/** A connection to the port that got no answer. */
interface Dial {
  target: string;
  quote: Quote;
}

function failedDials(topology: Topology, port: number): Dial[] {
  const { facts, machines } = topology;
  const at = (endpoint: string | undefined, quote: Quote) =>
    endpoint?.endsWith(`:${port}`) ? { target: hostOf(endpoint) ?? '', quote } : [];
  const probes = facts.all('probe').filter((probe) => probe.port === port);
  const dials = [
    ...probes.filter(isUnanswered).map((probe) => ({ target: probe.target, quote: quoteProbe(probe) })),
    ...unreachableJoins(topology).flatMap(({ endpoint, how, event }) =>
      how === 'refused' ? [] : at(endpoint, quoteEvent(event)),
    ),
    ...facts
      .all('event')
      .flatMap((event) => (event.type === 'dial-unanswered' ? at(event.subject, quoteEvent(event)) : [])),
    ...facts
      .all('apiContact')
      .flatMap(({ server, failure, origin }) =>
        failure && /timeout|no-route/.test(failure.code)
          ? at(server, { origin, subject: 'API client', text: failure.message })
          : [],
      ),
  ];
  const isOver = ({ target, quote: { origin } }: Dial) =>
    facts.all('firewallChange').some((change) => isLater(change.origin, origin)) ||
    facts
      .on(origin.host ?? '', 'event')
      .some((event) => event.type === 'join-completed' && isLater(event.origin, origin)) ||
    probes.some(
      (probe) => probe.target === target && probe.result === 'answered' && probe.origin.host === origin.host,
    );
  const isOwn = ({ target, quote }: Dial) =>
    isLoopbackHost(target) || machines.find(target)?.name === (quote.origin.host ?? '');
  return dials.filter((dial) => !isOver(dial) && !isOwn(dial));
}

const listenerOn = ({ facts }: Topology, { name }: Machine, port: number): Known<'listener'> | undefined =>
  facts
    .on(name, 'listener')
    .find((one) => one.protocol === 'tcp' && one.port === port && !isLoopbackHost(one.address ?? ''));

/** The hosts that serve the port, or that nothing shows not to. */
function serversOf(topology: Topology, port: number, dials: Dial[]): Machine[] {
  const { facts, machines } = topology;
  const dialled = new Set(dials.map(({ target }) => machines.find(target)));
  const diallers = new Set(dials.map(({ quote }) => quote.origin.host));
  return describedHosts(topology).filter((machine) => {
    const { name } = machine;
    if (listenerOn(topology, machine, port)) return true;
    if (facts.wholeOn(name, 'listener') ?? facts.wholeOn(name, 'listener', 'tcp')) return false;
    const mayBeDialled = dialled.has(undefined) && machine.addresses.length === 0 && !diallers.has(name);
    return dialled.has(machine) || mayBeDialled || (port === API_PORT && isMaster(machine));
  });
}

/** Another host got through, so whatever the listing lacks, something accepts the port. */
function answersPeers({ facts, machines }: Topology, port: number): boolean {
  return facts
    .all('probe')
    .some(
      ({ port: asked, result, target, origin }) =>
        asked === port &&
        result === 'answered' &&
        !isLoopbackHost(target) &&
        machines.find(target)?.name !== origin.host,
    );
}

function problemsFor(topology: Topology, port: number): Problem[] {
  const { machines } = topology;
  const traffic = { protocol: 'tcp' as const, port };
  const dials = failedDials(topology, port);
  const hosts = serversOf(topology, port, dials);
  const isSeenToFail = dials.length > 0;
  if (!isSeenToFail && (hosts.length === 0 || isSingleNode(topology) || answersPeers(topology, port)))
    return [];
  const isDown = dials.some(({ target }) => (pingOf(topology, target)?.result ?? 'answered') !== 'answered');
  const hasJoinedPeers = machines.nodes.filter((node) => !isMaster(node) && isReady(node)).length > 0;
  const blocks = blocksOf(topology, { traffic, peers: new Peers(topology), isSeenToFail, hosts }).filter(
    ({ isCertain, isOutgoing, machine }) =>
      !isOutgoing && (isSeenToFail ? machine || !isDown : isCertain || !hasJoinedPeers),
  );
  const pinged = dials
    .flatMap(({ target }) => pingOf(topology, target) ?? [])
    .filter(({ result }) => result === 'answered');
  const listening = hosts.filter((machine) => listenerOn(topology, machine, port));
  const unreached = listening.filter((machine) =>
    pinged.some(({ target }) => (machines.find(target) ?? machine) === machine),
  );
  if (blocks.length + unreached.length === 0) return [];
  const [server] = [...machinesOf(blocks), ...unreached];
  const listener = server && listenerOn(topology, server, port);
  const [dial] = dials;
  return [
    describeBlocked(topology, {
      traffic,
      purpose: port === SUPERVISOR_PORT ? "RKE2's joining port" : "the API server's port",
      blocks,
      unreached,
      symptoms: dial
        ? [
            ...(listener
              ? [quoteHost(listener.origin, `${listener.program ?? 'A program'} listens on TCP ${port}.`)]
              : []),
            dial.quote,
            ...pinged.slice(0, 1).map(quoteProbe),
          ]
        : [],
      isProved: false,
      effect:
        'It works on the master itself, but other hosts cannot join, and nodes that have joined lose the API when they next connect.',
      confirm: {
        text: 'Another node can connect.',
        on: dial?.quote.origin.host,
        command: sh`nc -zv -w 3 ${dial?.target ?? server?.addresses[0] ?? 'MASTER'} ${port}`,
      },
      breaksLinks: false,
    }),
  ];
}

function portsOf(topology: Topology): number[] {
  const listeners = topology.facts.all('listener').filter(({ program }) => program === 'kube-apiserver');
  const joined = unreachableJoins(topology).flatMap(
    ({ endpoint = '' }) => /:(\d+)$/.exec(endpoint)?.[1] ?? [],
  );
  const known = [...listeners.map(({ port }) => port), ...joined.map(Number)];
  return unique([...(known.length > 0 ? known : [API_PORT]), SUPERVISOR_PORT]);
}

export const firewallBlocksApiPort: Check = {
  id: 'firewall-blocks-api-port',
  family: 'traffic',
  title: 'Firewall blocks the API port',
  explanation:
    'A master\'s own firewall does not apply to the master itself, so kubectl works there while every other host gets "no route to host" or a timeout. RKE2 needs TCP 9345 as well as 6443.',
  proof:
    'The firewall of a host that serves the API would drop that port from another node, or the port listens and the host answers pings while connections to it fail.',
  quietOn: [
    'An open port',
    'A host that is down, or on which nothing listens',
    'A port that is open to the nodes only',
  ],
  remedy: 'Allow the port from the other nodes, and from wherever kubectl runs.',
  explainedBy: ['proxy-intercepts-api-traffic', 'advertise-address-wrong-interface', 'node-ip-changed'],
  run: (topology) =>
    unlessUnseen(
      portsOf(topology).flatMap((port) => problemsFor(topology, port)),
      sawFirewall(topology),
    ),
};
