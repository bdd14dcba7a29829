import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { backUpCluster } from '@/lib/fixes/backup';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteReady } from '@/lib/topology/quote';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { programOf } from '@/lib/knowledge/programs';
import { standing } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { isReady } from '@/lib/topology/node-status';
import { distributionOn, isServer, rancherSetting } from '@/lib/topology/rancher';

interface Rejected {
  name: string;
  events: NonEmpty<Known<'event'>>;
}

/** The agent reports the rejection of its own name, and the server names the agent. */
function rejectedHosts(topology: Topology): Rejected[] {
  const { facts, machines } = topology;
  const events = facts
    .all('event')
    .filter(({ type }) => type === 'rancher-password-rejected' || type === 'rancher-password-refused');
  const sharedNames = new Set(topology.namesakes.map(({ name }) => name));
  const refusedName = events.find(({ subject }) => subject)?.subject;
  const nameIn = ({ subject, origin }: Known<'event'>) => {
    const name =
      subject ?? (origin.host === UNNAMED_HOST ? refusedName : undefined) ?? origin.host ?? UNNAMED_HOST;
    return machines.find(name)?.name ?? name;
  };
  return [...groupBy(events, nameIn)].flatMap(([name, own]) => {
    const machine = machines.named(name);
    const isOver = own.some(
      ({ subject, origin }) =>
        !subject && !standing(facts.host(origin.host ?? name), 'rancher-password-rejected', 'rancher-up'),
    );
    // A Ready Node of that name is this host after a repair, or another live host.
    return isOver || sharedNames.has(name) || (machine && isReady(machine)) ? [] : { name, events: own };
  });
}

function forget({ name, events }: Rejected, topology: Topology): FixStep[] {
  const { facts, install, machines } = topology;
  const distribution = distributionOn(facts.host(events[0].origin.host ?? name), install);
  const given = rancherSetting(facts.host(name), 'node-name')?.value;
  const node = given ?? (name === UNNAMED_HOST ? 'NAME' : name.toLowerCase());
  const forgetPassword = {
    text: 'Delete the old password. The host keeps retrying, and registers within a minute.',
    command: sh`kubectl -n kube-system delete secret ${node}.node-password.${distribution} --ignore-not-found`,
  };
  const machine = machines.named(name);
  if (!machine || !isServer(machine)) return [forgetPassword];
  return [
    forgetPassword,
    ...backUpCluster(topology),
    {
      text: 'Only if it is still refused, and another server runs: delete the old Node, with its labels, its taints and its etcd member.',
      command: sh`kubectl delete node ${node} --ignore-not-found`,
      harm: 'data-loss',
    },
  ];
}

function describe(hosts: NonEmpty<Rejected>, topology: Topology): Problem {
  const nodes = hosts.flatMap(({ name }) => topology.machines.nodeNamed(name) ?? []);
  const isProved = nodes.length === hosts.length || topology.facts.wholeListing('node');
  return {
    severity: 'error',
    nodes: hosts,
    title: `${who(hosts, 'host')} cannot join: the cluster holds the password of an earlier host with ${agree(hosts, 'that name', 'each name')}`,
    effect:
      'A node proves its name with /etc/rancher/node/password. A reinstall makes a new one, so the server refuses the host.',
    settle: isProved
      ? undefined
      : { text: 'See that no other host is Ready under that name.', command: 'kubectl get nodes -o wide' },
    evidence: [...hosts.flatMap(({ events }) => events.map(quoteEvent)), ...nodes.flatMap(quoteReady)],
    fix: {
      steps: onEach(hosts, (host) => forget(host, topology)),
      warning: 'If another live host has the name, rename this one instead.',
      confirm: { text: 'It is Ready.', command: 'kubectl get nodes' },
    },
  };
}

export const k3sNodePasswordRejected: Check = {
  id: 'k3s-node-password-rejected',
  family: 'joining',
  title: 'k3s or RKE2 rejects a node password',
  explanation:
    "When a node first registers, the server keeps a hash of its random password under the node's name. A host that was reinstalled has the same name and a new password, and is refused until the old entry is deleted.",
  proof: 'An agent logs that its node password was rejected, or a server that the hash does not match.',
  quietOn: ['Two live hosts with one name, which has its own check', 'A host that has registered since'],
  remedy: 'Delete the Node and its password Secret.',
  breaks: ['preflight', 'registration'],
  explainedBy: ['duplicate-hostname'],
  run(topology) {
    const hosts = rejectedHosts(topology);
    if (isNonEmpty(hosts)) return [describe(hosts, topology)];
    return topology.facts.all('event').some(({ type }) => programOf(type) === 'k3s') ? [] : NOT_APPLICABLE;
  },
};
