import { chain } from './commands';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { cniProfile, cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { systemd, type UnitAction } from '@/lib/knowledge/installers/installer';
import { agentPodOn } from '@/lib/topology/cni/agents';
import type { Install } from '@/lib/topology/install';
import { kubeletUnit } from '@/lib/topology/kubelet';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';

const kubeletStep =
  (action: UnitAction) =>
  (machine: Machine, install: Install, text: string): FixStep => ({
    text,
    ...(install.profile.control ?? systemd)(action, kubeletUnit(machine, install), machine.name),
  });

export const restartKubelet = kubeletStep('restart');
export const readKubeletLog = kubeletStep('log');
export const showKubeletState = kubeletStep('state');

/** The unit that runs a CNI which has no DaemonSet. */
const agentUnit = (machine: Machine, { install, network }: Topology) =>
  install.profile.cni?.builtIn
    ? kubeletUnit(machine, install)
    : (cniProfile(network.cni).hostUnit ?? network.cni);

/** A DaemonSet that the evidence merely leaves out is likelier than a service. */
const hasHostAgent = ({ network, install, facts }: Topology) =>
  !!cniProfile(network.cni).hostUnit &&
  network.agents.length === 0 &&
  (install.profile.cni?.builtIn || !!facts.wholeListing('daemonSet') || network.ipam === 'flannel-etcd');

/** For kubectl, which knows no stand-in for a name. */
export const nodeName = (name: string): string => (name === UNNAMED_HOST ? 'NODE' : name);

export const listPodsOn = (name: string): string =>
  sh`kubectl get pods -A -o wide --field-selector spec.nodeName=${nodeName(name)}`;

export function restartAgent(machine: Machine, topology: Topology): FixStep {
  const { network } = topology;
  const text = `Restart ${cniTitle(network.cni)} on ${machine.name}.`;
  const pod = agentPodOn(machine, network.agents);
  if (pod?.namespace) return { text, command: sh`kubectl -n ${pod.namespace} delete pod ${pod.name}` };
  if (hasHostAgent(topology)) {
    return { text, on: machine.name, command: sh`sudo systemctl restart ${agentUnit(machine, topology)}` };
  }
  return {
    text: `Restart the CNI on ${machine.name}: find its pod there, and delete it.`,
    command: listPodsOn(machine.name),
  };
}

export function restartAllAgents(topology: Topology): FixStep {
  const { cni, agents } = topology.network;
  const text = `Restart ${cniTitle(cni)} on every node.`;
  const commands = agents.map(
    ({ namespace = 'kube-system', name }) => sh`kubectl -n ${namespace} rollout restart daemonset/${name}`,
  );
  if (commands.length > 0) return { text, command: chain(...commands) };
  const { profile } = topology.install;
  return { text: profile.cni?.builtIn ? `Restart ${profile.id} on every node, servers first.` : text };
}

export function readAgentLog(machine: Machine, topology: Topology): FixStep {
  const text = `Read why ${cniTitle(topology.network.cni)} fails on ${machine.name}.`;
  const pod = agentPodOn(machine, topology.network.agents);
  if (pod?.namespace)
    return { text, command: sh`kubectl -n ${pod.namespace} logs ${pod.name} --all-containers --tail=30` };
  if (!hasHostAgent(topology))
    return {
      text: `Find the CNI's pod on ${machine.name}, and read its log.`,
      command: listPodsOn(machine.name),
    };
  const unit = agentUnit(machine, topology);
  return { text, on: machine.name, command: sh`sudo journalctl -u ${unit} -n 50 --no-pager` };
}

/** The steps for the first machine, then a reminder of the others. */
export function onEach<T extends { name: string }>(
  [first, ...others]: readonly T[],
  steps: (machine: T) => FixStep[],
): FixStep[] {
  if (!first) return [];
  const rest =
    others.length > 0
      ? [
          {
            text: `Do the same for ${list(
              others.map(({ name }) => name),
              8,
            )}.`,
          },
        ]
      : [];
  return [...steps(first), ...rest];
}
