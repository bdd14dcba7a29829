import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import type { FixStep, Quote } from '@/lib/checks/finding';
import { readAgentLog } from '@/lib/checks/fixes/services';
import { podName, quoteNode, quoteValue } from '@/lib/checks/quote';
import { originOf, type Known } from '@/lib/evidence/known';
import type { Taint } from '@/lib/evidence/facts';
import { agentPodOn, isPodOf } from '@/lib/topology/cni/agents';
import { cniTitle } from '@/lib/topology/cni/titles';
import { isMaster, type Machine, type NodeMachine } from '@/lib/topology/machines';
import { isSilent, isStarting, lacksCniConfig, networkedPods } from '@/lib/topology/node-status';
import { isUnplaced } from '@/lib/topology/pod-placement';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { count, who } from '@/lib/util/words';
import { selects, untoleratedTaint } from './scheduling';

const CRASHED = /CrashLoop|Error/;
const STUCK = /CrashLoop|Err|ImagePull/;

type Agent = Known<'daemonSet'>;

/** Why the agent is not running on one node. */
interface Absence {
  name: string;
  machine: Machine;
  /** Completes "flannel …", with NODES where the nodes are named. */
  what: string;
  quote: Quote;
  step: FixStep;
}

function failing(pod: Known<'pod'>, machine: Machine, topology: Topology) {
  const state = [pod.stuckOn ?? pod.phase ?? 'not ready', pod.restarts && count(pod.restarts, 'restart')]
    .filter(Boolean)
    .join(', ');
  const neverStarted = /Image|Creat|Pending/.test(pod.stuckOn ?? pod.phase ?? '');
  const describe = {
    text: 'Read why its pod does not start.',
    command: sh`kubectl -n ${pod.namespace ?? 'kube-system'} describe pod ${pod.name}`,
  };
  return {
    what: CRASHED.test(pod.stuckOn ?? '') ? 'keeps crashing on NODES' : 'is not ready on NODES',
    quote: quoteValue(originOf(pod, 'ready'), `Pod ${podName(pod)} on ${machine.name}`, 'not ready', state),
    step: neverStarted ? describe : readAgentLog(machine, topology),
  };
}

function keptOffByTaint(
  { namespace = 'kube-system', name, tolerations = [] }: Agent,
  machine: NodeMachine,
  taint: Taint,
) {
  const label = `${taint.key}:${taint.effect}`;
  const toleration = { key: taint.key, operator: 'Exists' };
  const path = '/spec/template/spec/tolerations';
  const patch =
    tolerations.length > 0 ? { path: `${path}/-`, value: toleration } : { path, value: [toleration] };
  return {
    what: `is kept off NODES by the taint ${label}`,
    quote: quoteNode(machine, 'taints', 'spec.taints', label),
    step: {
      text: 'Let its DaemonSet tolerate that taint. This restarts its pods one by one.',
      command: sh`kubectl -n ${namespace} patch daemonset ${name} --type=json -p ${JSON.stringify([{ op: 'add', ...patch }])}`,
    },
  };
}

function missing(agents: NonEmpty<Agent>, machine: NodeMachine) {
  const agent = agents.find((candidate) => selects(candidate, machine.node));
  const needsNetwork = lacksCniConfig(machine) || networkedPods(machine).length > 0;
  const taint = agent && untoleratedTaint(agent, machine.node);
  if (agent && taint)
    return needsNetwork || !isMaster(machine) ? keptOffByTaint(agent, machine, taint) : undefined;
  // A node that no DaemonSet selects, such as a Windows one, may get its network another way.
  if (!agent && !lacksCniConfig(machine)) return undefined;
  const { namespace = 'kube-system', name, origin } = agent ?? agents[0];
  return {
    what: agent ? 'has no pod on NODES' : 'does not select NODES',
    quote: quoteValue(origin, `DaemonSet ${namespace}/${name}`, `pod on ${machine.name}`, 'none'),
    step: {
      text: agent
        ? "Read the DaemonSet's events for why."
        : `Compare its node selector and affinity with ${machine.name}'s labels.`,
      command: sh`kubectl -n ${namespace} describe daemonset ${name}`,
    },
  };
}

function describe(absences: NonEmpty<Absence>, topology: Topology): Problem {
  const [{ what, step, name }] = absences;
  return {
    severity: 'error',
    nodes: absences,
    title: `${cniTitle(topology.network.cni)} ${what.replace('NODES', () => who(absences))}`,
    effect: 'New pods there may get no network, and routes to other nodes are no longer kept up.',
    evidence: absences.map(({ quote }) => quote),
    fix: {
      steps: [step],
      confirm: {
        text: 'Its pod there is Running and ready.',
        command: sh`kubectl get pods -A -o wide --field-selector spec.nodeName=${name}`,
      },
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
  const placed = new Set(machines.all.flatMap(({ pods }) => pods.map(({ name }) => name)));
  return own.filter(({ name }) => !placed.has(name));
}

function crashingSomewhere(pods: NonEmpty<Known<'pod'>>, { network }: Topology): Problem {
  const [{ namespace = 'kube-system', name }] = pods;
  return {
    severity: 'error',
    nodes: [],
    affects: [],
    title: `${cniTitle(network.cni)} ${pods.some(({ stuckOn = '' }) => CRASHED.test(stuckOn)) ? 'keeps crashing' : 'cannot pull its image'} on ${count(pods.length, 'node')}`,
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
  explainedBy: [
    'pod-cidr-not-assigned',
    'cluster-cidr-exhausted',
    'flannel-network-mismatch',
    'dual-stack-node-missing-ipv6-cidr',
    'flannel-etcd-api-mismatch',
    'flannel-etcd-config-missing',
    'flannel-etcd-endpoint-loopback',
    'pod-cidr-outside-cluster-cidr',
    'vxlan-module-missing',
    'vxlan-port-in-use',
    'bridge-netfilter-off',
    'ip-forward-disabled',
    'no-default-route',
    'flannel-wrong-interface',
    'calico-wrong-autodetected-ip',
    'calico-pool-exhausted',
    'bgp-port-blocked',
    'calico-bgp-peer-down',
    'weave-peer-name-collision',
    'pod-cidr-overlaps-host-network',
    'pod-cidr-overlaps-service-cidr',
    'docker-bridge-overlaps-network',
    'iptables-backend-mismatch',
    'networkmanager-manages-cni-devices',
    'nm-cloud-setup-policy-route',
    'proxy-intercepts-api-traffic',
    'advertise-address-wrong-interface',
    'firewall-blocks-api-port',
    'apiserver-cert-missing-san',
    'cgroup-driver-mismatch',
    'clock-skew',
    'host-disk-full',
  ],
  run(topology, { byCause }) {
    const {
      network: { agents },
      machines,
      facts,
    } = topology;
    if (!isNonEmpty(agents)) return facts.wholeListing('daemonSet') ? NOT_APPLICABLE : needs(GET.daemonSets);
    const unplaced = unplacedPods(topology);
    const podsListed =
      unplaced.length === 0 && agents.every(({ namespace }) => facts.wholeListing('pod', namespace));
    const absences = machines.all.flatMap((machine): Absence[] => {
      if (isSilent(machine) || isStarting(machine)) return [];
      const [pod, node] = [agentPodOn(machine, agents), machines.nodeNamed(machine.name)];
      // Without its Node's age, a pod that is only initialising may be a new node's.
      const isFailing =
        pod?.ready === false && (node ?? (pod.phase === 'Running' || STUCK.test(pod.stuckOn ?? '')));
      const why = pod
        ? isFailing && failing(pod, machine, topology)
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
