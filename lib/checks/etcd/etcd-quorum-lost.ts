import { endpointsIn, isSilent, isPasted, quoteFailure } from '@/lib/topology/etcd/endpoints';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { isLost, votersOf } from '@/lib/topology/etcd/health';
import { failedElections } from '@/lib/topology/etcd/log';
import { isOutageConfirmed, storageReady } from '@/lib/topology/etcd/outage';
import type { Topology } from '@/lib/topology/topology';
import { only } from '@/lib/util/collections';
import { agree, count, who } from '@/lib/util/words';
import { etcdctl, etcdHost } from '@/lib/fixes/etcd/etcdctl';
import {
  authorOf,
  hasNoEtcd,
  machineOf,
  onePerMember,
  quoteState,
  isHealthy,
} from '@/lib/topology/etcd/members';
import { stateRow, etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ENDPOINT_STATUS, ETCD_LOG } from '@/lib/fixes/etcd/commands';
import { holdsQuorum, missingMajority, storageComplaint, type Majority } from '@/lib/topology/etcd/quorum';
import { carryOnAlone } from '@/lib/fixes/etcd/one-member';
import { serviceStep } from '@/lib/fixes/etcd/installation';

const OUTAGE = {
  subject: 'cluster',
  affects: 'all',
  effect:
    'The Kubernetes API cannot read or write. Running pods carry on, but nothing is scheduled, replaced or changed.',
} as const;

/** Undefined once a member has failed to answer on its own host, where no network is in between. */
function askMembers(
  topology: Topology,
  text = "Ask from a member's own host, in case only Plumbline is cut off.",
): FixStep | undefined {
  const isSilentAtHome = endpointsIn(topology.facts).some(
    (each) => isPasted(each) && isSilent(each) && (each.local ?? isLoopbackHost(hostOf(each.endpoint) ?? '')),
  );
  if (isSilentAtHome) return undefined;
  return { ...etcdctl(topology, text, 'endpoint health', { onAnother: true }), on: etcdHost(topology) };
}

/** Undefined once too few voters are left that could have a leader. Without one, --cluster cannot list them. */
function askForLeader(topology: Topology, { voters, needed }: Majority): FixStep | undefined {
  const leaderless = new Set(
    endpointsIn(topology.facts).flatMap((each) => (each.leaderless ? each.endpoint : [])),
  );
  const without = votersOf(topology.etcd.members).filter(
    (member) => isLost(member) || leaderless.has(member.endpoint ?? ''),
  );
  if (voters - without.length < needed) return undefined;
  const text = "Run this on each member's host: others may have a leader.";
  return etcdctl(topology, text, 'endpoint status', { onAnother: true });
}

/** Those that answer, or whose log shows them calling elections. */
function runningVoters(topology: Topology): EtcdMemberView[] {
  const campaigning = failedElections(topology.facts).map((event) => authorOf(topology, event));
  const answering = votersOf(topology.etcd.members).filter(isHealthy);
  return onePerMember([...campaigning, ...answering]).filter((member) => !isLost(member));
}

function proofOf({ facts, etcd }: Topology) {
  const judged = votersOf(etcd.members).filter(({ state, endpoint }) => endpoint ?? state !== 'unknown');
  return [...judged.map(quoteState), ...failedElections(facts).slice(0, 2).map(quoteEvent)];
}

function tooFewVoters(topology: Topology, { voters, needed }: Majority): EtcdProblem {
  const members = votersOf(topology.etcd.members);
  const lost = members.filter(isLost);
  const survivor = runningVoters(topology)[0];
  const missing = needed - (voters - lost.length);
  const nodes = lost.map(machineOf);
  const restart = `Start it again. Quorum needs ${count(missing, 'more voter')}.`;
  const revive = lost.flatMap(({ machine }) => [
    serviceStep(topology, machine, 'logs', `Check that ${machine} is up, and read why etcd is not running.`),
    serviceStep(topology, machine, 'restart', restart),
  ]);
  return {
    ...OUTAGE,
    nodes,
    title: `etcd has lost quorum: ${who(nodes, 'member')} ${agree(nodes, 'is', 'are')} down`,
    settle: survivor ? undefined : askMembers(topology),
    compared: [
      ...members.map(stateRow),
      { label: 'Needed', value: `${needed} of ${count(voters, 'voter')}` },
    ],
    evidence: proofOf(topology),
    fix: {
      steps: survivor ? [...revive, ...carryOnAlone(topology, survivor.machine)] : revive,
      warning:
        'Delete no data directory. Carrying on with one member drops all the others, and any write that it had not received.',
    },
  };
}

function noLeader(topology: Topology, majority: Majority): EtcdProblem {
  const members = votersOf(topology.etcd.members);
  const running = runningVoters(topology);
  const reading =
    'Read why it cannot reach its peers: a closed port 2380, an expired peer certificate, or dead peers.';
  return {
    ...OUTAGE,
    nodes: members.filter(isLost).map(machineOf),
    title: 'etcd cannot elect a leader',
    settle: askForLeader(topology, majority),
    compared: members.map(stateRow),
    evidence: proofOf(topology),
    fix: {
      steps:
        running.length > 0
          ? running.map(({ machine }) => serviceStep(topology, machine, 'logs', reading))
          : [{ text: `On each member: ${reading}`, command: ETCD_LOG }],
    },
  };
}

const findEtcd = (on: string | undefined): FixStep => ({
  text: `Read why etcd does not answer on ${on ?? 'each of its hosts'}, as a service or as a static pod, and start it again.`,
  on,
  command: "sudo journalctl -u etcd -n 50 --no-pager && sudo crictl ps -a --name '^etcd$'",
});

const KEEP_DATA = 'Delete no data directory: it may hold the only copy of the cluster.';
const CONFIRM_STORAGE = { text: 'It should print "ok".', command: 'kubectl get --raw /readyz/etcd' };

/** Only the API server tells of it, and it may use one member of several. */
function apiCannotUse(topology: Topology, complaint: Quote): EtcdProblem {
  const voters = votersOf(topology.etcd.members);
  const sole = topology.etcd.quorum ? only(voters) : undefined;
  const read = voters.map(({ machine }) =>
    serviceStep(topology, machine, 'logs', `Check that ${machine} is up, and read what its etcd last said.`),
  );
  const restart =
    sole && serviceStep(topology, sole.machine, 'restart', 'If it has stopped or hangs, start it again.');
  return {
    ...OUTAGE,
    nodes: sole ? [machineOf(sole)] : [],
    title: `etcd${sole ? ` on ${sole.machine}` : ''} does not answer the API server`,
    settle: askMembers(topology, 'Ask etcd itself, on one of its hosts: the fault may lie between the two.'),
    evidence: [complaint],
    fix: {
      steps: read.length > 0 ? [...read, ...(restart ? [restart] : [])] : [findEtcd(undefined)],
      warning: KEEP_DATA,
      confirm: CONFIRM_STORAGE,
    },
  };
}

/** Neither etcd nor the API could list the members, so only the endpoints are known. */
function nothingListens(topology: Topology): EtcdProblem {
  const endpoints = topology.facts.all('etcdEndpoint');
  const hosts = endpoints.flatMap(({ endpoint }) => hostOf(endpoint) ?? []);
  const nodes = hosts.flatMap((host) => topology.machines.find(host) ?? []);
  const names = new Set(hosts.map((host) => topology.machines.find(host)?.name ?? host));
  return {
    ...OUTAGE,
    nodes,
    title: 'No etcd endpoint answers, and the API server is failing too',
    settle: askMembers(topology),
    evidence: endpoints.map((endpoint) => quoteFailure(endpoint)),
    fix: {
      steps: [...names].map((name) => findEtcd(isLoopbackHost(name) ? undefined : name)),
      warning: KEEP_DATA,
      confirm: CONFIRM_STORAGE,
    },
  };
}

function problemsOf(topology: Topology): EtcdProblem[] {
  const { quorum, members } = topology.etcd;
  const majority = missingMajority(topology);
  if (!majority) {
    if (!quorum && isOutageConfirmed(topology.facts)) return [nothingListens(topology)];
    const complaint = hasNoEtcd(topology) || holdsQuorum(topology) ? undefined : storageComplaint(topology);
    return complaint ? [apiCannotUse(topology, complaint)] : [];
  }
  const possible = majority.voters - votersOf(members).filter(isLost).length;
  return [possible < majority.needed ? tooFewVoters(topology, majority) : noLeader(topology, majority)];
}

export const etcdQuorumLost = etcdCheck({
  id: 'etcd-quorum-lost',
  title: 'etcd has lost quorum',
  explanation:
    'etcd needs more than half of its voters to agree on anything. Without them it elects no leader, and the Kubernetes API stops.',
  proof:
    'Half or more of the voters are down or never started, members stay without a leader, or the API server reads nothing and blames etcd.',
  quietOn: ['One member of three down', 'One election', "Plumbline's own lack of access or credentials"],
  remedy: 'Start enough members again. If they are gone, carry on from a survivor or restore a snapshot.',
  symptom: true,
  breaks: ['etcd'],
  showsLossOf: ['etcd-member'],
  explainedBy: ['etcd-unstarted-member'],
  find: problemsOf,
  couldShow: ({ facts, etcd }) => etcd.quorum?.held ?? storageReady(facts),
  needs: ENDPOINT_STATUS,
});
