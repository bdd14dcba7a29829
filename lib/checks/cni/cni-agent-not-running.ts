import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { showPods } from '@/lib/fixes/nodes';
import { podName, quoteValue } from '@/lib/topology/quote';
import { AGENT_PODS } from '@/lib/evidence/facts/cni';
import { originOf, type Known } from '@/lib/evidence/known';
import { cniTitle } from '@/lib/knowledge/cnis';
import { agentPodOn, isPodOf } from '@/lib/topology/cni/agents';
import { blockingCondition, isSilent, isStarting } from '@/lib/topology/node-status';
import { isUnplaced } from '@/lib/topology/pod-placement';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { count, who } from '@/lib/util/words';
import { CRASHED, failing, missing, type Absence } from './absence';

const STUCK = /CrashLoop|Err|ImagePull/;

const STARTING_SECONDS = 120;

/** A pod that is young and has not failed yet is only starting. */
const isFailing = ({ ready, stuckOn = '', restarts, ageSeconds = Infinity }: Known<'pod'>) =>
  ready === false && (STUCK.test(stuckOn) || !!restarts || ageSeconds >= STARTING_SECONDS);

function describe(absences: NonEmpty<Absence>, topology: Topology): Problem {
  const [{ what, step, machine, namesCause }] = absences;
  return {
    severity: 'error',
    nodes: absences,
    namesCause,
    title: `${cniTitle(topology.network.cni)} ${what.replace('NODES', () => who(absences))}`,
    effect: 'New pods there may get no network, and routes to other nodes are no longer kept up.',
    evidence: absences.map(({ quote }) => quote),
    fix: {
      steps: [step],
      confirm: showPods(machine, 'Its pod there is Running and ready.'),
    },
    links: [
      {
        nodes: absences.map((absence) => absence.name),
        peers: 'all',
        state: 'unknown',
        reason: 'the CNI is not running',
      },
    ],
  };
}

function unplacedPods({ facts, machines, network }: Topology): Known<'pod'>[] {
  const own = facts
    .all('pod')
    .filter((pod) => isUnplaced(pod) && network.agents.some((agent) => isPodOf(pod, agent)));
  if (own.length === 0) return own;
  const placed = new Set(machines.all.flatMap(({ pods }) => pods.map(({ name }) => name)));
  return own.filter(({ name }) => !placed.has(name));
}

function crashingSomewhere(pods: NonEmpty<Known<'pod'>>, { network, machines }: Topology): Problem {
  const [{ namespace = 'kube-system', name }] = pods;
  // As many nodes are not Ready as pods fail, so those are the ones.
  const blocked = machines.nodes.filter((machine) => blockingCondition(machine) && !isSilent(machine));
  const nodes = blocked.length === pods.length ? blocked : [];
  return {
    severity: 'error',
    nodes,
    affects: nodes,
    title: `${cniTitle(network.cni)} ${pods.some(({ stuckOn = '' }) => CRASHED.test(stuckOn)) ? 'keeps crashing' : 'cannot pull its image'} on ${who(nodes) || count(pods.length, 'node')}`,
    effect: 'New pods there get no network.',
    evidence: pods.map((pod) =>
      quoteValue(originOf(pod, 'ready'), `Pod ${podName(pod)}`, 'not ready', pod.stuckOn ?? ''),
    ),
    fix: {
      steps: [
        {
          text: 'Read why it fails.',
          command: sh`kubectl -n ${namespace} logs ${name} --all-containers --tail=30`,
        },
        { text: 'See on which nodes.', command: sh`kubectl -n ${namespace} get pods -o wide` },
      ],
    },
  };
}

export const cniAgentNotRunning: Check = {
  id: 'cni-agent-not-running',
  family: 'cni',
  title: 'CNI not running on a node',
  explanation:
    "The CNI's pod on each node writes its network config and keeps its routes to the other nodes. Without it, running pods often carry on for a while, but new ones get no network. It is usually a symptom: the pod's log names the cause.",
  proof: "The CNI's DaemonSet has no pod on a node, or one that is not ready.",
  quietOn: [
    "A new node's first two minutes",
    'A CNI that runs as no DaemonSet',
    'A Ready master that runs no pods and is left out by a taint',
  ],
  remedy: "Read the pod's log, or let the DaemonSet tolerate the node's taint.",
  symptom: true,
  breaks: ['node-network', 'route', 'encapsulation'],
  showsLossOf: ['pod-range', 'cni-agent-start', 'cni-agent-ready', 'api-path'],
  explainedBy: ['apiserver-cert-missing-san'],
  run(topology, { byCause }) {
    const {
      network: { agents },
      machines,
      facts,
    } = topology;
    if (!isNonEmpty(agents)) return facts.wholeListing('daemonSet') ? NOT_APPLICABLE : needs(GET.daemonSets);
    const unplaced = unplacedPods(topology);
    const podsListed =
      unplaced.length === 0 &&
      agents.every(
        ({ namespace }) => facts.wholeListing('pod', namespace) ?? facts.wholeListing('pod', AGENT_PODS),
      );
    const absences = machines.all.flatMap((machine): Absence[] => {
      if (isSilent(machine) || isStarting(machine)) return [];
      const [pod, node] = [agentPodOn(machine, agents), machines.nodeNamed(machine.name)];
      const why = pod
        ? isFailing(pod) && failing(pod, machine, topology)
        : podsListed && node && missing(agents, node);
      return why ? [{ name: machine.name, machine, ...why }] : [];
    });
    const failingSomewhere = unplaced.filter(({ stuckOn }) => STUCK.test(stuckOn ?? ''));
    if (absences.length === 0 && isNonEmpty(failingSomewhere))
      return [crashingSomewhere(failingSomewhere, topology)];
    if (absences.length === 0 && !podsListed) return needs(GET.pods);
    return byCause(absences).flatMap((group) =>
      [...groupBy(group, ({ what }) => what).values()].map((alike) => describe(alike, topology)),
    );
  },
};
