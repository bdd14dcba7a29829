import type { Check, Problem } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { hostOf } from '@/lib/net/scope';
import { isLost, isOutageConfirmed, votersOf } from '@/lib/topology/etcd-health';
import type { Quorum } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';
import { agree, count, who } from '@/lib/util/words';
import { confirmHealth, etcdctl } from './etcdctl';
import { conclude, ENDPOINT_STATUS, machineOf, quoteState, stateRow } from './members';
import { carryOnAlone, serviceStep } from './service';

const OUTAGE = {
  subject: 'cluster',
  severity: 'error',
  affects: 'all',
  effect:
    'The Kubernetes API cannot read or write. Running pods carry on, but nothing is scheduled, replaced or changed.',
} as const;

const askMembers = (topology: Topology): FixStep =>
  etcdctl(topology, "Ask from a member's own host, in case only Plumbline is cut off.", [
    'endpoint',
    'health',
  ]);

function tooFewVoters(topology: Topology, { voters, needed }: Quorum): Problem {
  const members = votersOf(topology.etcd.members);
  const lost = members.filter(isLost);
  const survivor = members.find(({ state }) => state === 'healthy');
  const missing = needed - (voters - lost.length);
  const nodes = lost.map(machineOf);
  const revive = lost.flatMap(({ machine }) => [
    serviceStep(topology, machine, 'logs', `Check that ${machine} is up, and read why etcd is not running.`),
    serviceStep(
      topology,
      machine,
      'restart',
      `Start it again. Quorum needs ${count(missing, 'more voter')}.`,
    ),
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
    evidence: members.map(quoteState),
    fix: {
      steps: survivor ? [...revive, carryOnAlone(topology, survivor.machine)] : revive,
      warning:
        'Delete no data directory. Carrying on with one member drops all the others, and any write that it had not received.',
      confirm: confirmHealth(topology),
    },
  };
}

function noLeader(topology: Topology): Problem {
  const members = votersOf(topology.etcd.members);
  const running = members.filter(({ state }) => state === 'healthy');
  const reading =
    'Read why it cannot reach its peers: a closed port 2380, an expired peer certificate, or dead peers.';
  return {
    ...OUTAGE,
    nodes: members.filter(isLost).map(machineOf),
    title: 'etcd cannot elect a leader',
    settle: etcdctl(topology, 'Ask every member: others may have a leader.', [
      'endpoint',
      'status',
      '--cluster',
    ]),
    compared: members.map(stateRow),
    evidence: members.map(quoteState),
    fix: {
      steps: running.map(({ machine }) => serviceStep(topology, machine, 'logs', reading)),
      confirm: confirmHealth(topology),
    },
  };
}

/** Neither etcd nor the API could list the members, so only the endpoints are known. */
function nothingListens(topology: Topology): Problem {
  const endpoints = topology.facts.all('etcdEndpoint');
  const hosts = endpoints.flatMap(({ endpoint }) => hostOf(endpoint) ?? []);
  const nodes = hosts.flatMap((host) => topology.machines.find(host) ?? []);
  const names = new Set(hosts.map((host) => topology.machines.find(host)?.name ?? host));
  return {
    ...OUTAGE,
    nodes,
    title: 'No etcd endpoint answers, and the API server is failing too',
    settle: askMembers(topology),
    evidence: endpoints.map(({ origin, endpoint, failure }) => ({
      origin,
      subject: `etcd endpoint ${endpoint}`,
      text: failure?.message ?? '',
    })),
    fix: {
      steps: [...names].map((name) => ({
        text: `Read why etcd is not running on ${name}, as a service or as a static pod, and start it again.`,
        on: name,
        command: "sudo journalctl -u etcd -n 50 --no-pager; sudo crictl ps -a --name '^etcd$'",
      })),
      warning: 'Delete no data directory: it may hold the only copy of the cluster.',
      confirm: { text: 'It should print "ok".', command: 'kubectl get --raw /readyz/etcd' },
    },
  };
}

function problemsOf(topology: Topology): Problem[] {
  const { quorum, members } = topology.etcd;
  if (!quorum) return isOutageConfirmed(topology.facts) ? [nothingListens(topology)] : [];
  if (quorum.held !== false) return [];
  const possible = votersOf(members).filter((member) => !isLost(member));
  return [possible.length < quorum.needed ? tooFewVoters(topology, quorum) : noLeader(topology)];
}

export const etcdQuorumLost: Check = {
  id: 'etcd-quorum-lost',
  family: 'etcd',
  title: 'etcd has lost quorum',
  explanation:
    'etcd needs more than half of its voters to agree on anything. Without them it elects no leader, and the Kubernetes API stops.',
  proof: 'Half or more of the voters are down or never started, or members stay without a leader.',
  quietOn: ['One member of three down', 'One election', "Plumbline's own lack of access or credentials"],
  remedy: 'Start enough members again. If they are gone, carry on from a survivor or restore a snapshot.',
  explainedBy: [
    'etcd-cluster-id-mismatch',
    'etcd-peer-url-loopback',
    'etcd-peer-scheme-mismatch',
    'etcd-stale-member',
    'etcd-unstarted-member',
    'etcd-data-corrupt',
    'host-disk-full',
  ],
  run(topology) {
    const contact = topology.facts.one('apiContact');
    const held = topology.etcd.quorum?.held ?? (!contact?.failure && contact?.etcdReady);
    return conclude(topology, problemsOf(topology), held === true, ENDPOINT_STATUS);
  },
};
