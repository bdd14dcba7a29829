import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import { eventsOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import { isAtLeast } from '@/lib/util/version';
import { who } from '@/lib/util/words';
import { runOn, stalledAt } from '@/lib/topology/joins/attempts';
import { SET_ENDPOINT } from '@/lib/fixes/joins';

/** The cluster's own record counts before the command that made it. */
function quoteUnset({ facts, install }: Topology): Quote | undefined {
  const config = facts.one('kubeadmConfig');
  if (install.profile.traits.setsEndpoint || isAtLeast(install.version, '1.13') === false) return undefined;
  if (config)
    return config.controlPlaneEndpoint
      ? undefined
      : quoteValue(config.origin, 'kubeadm-config', 'controlPlaneEndpoint', 'not set');
  const init = facts.all('kubeadmRun').find(({ controlPlaneEndpoint }) => controlPlaneEndpoint === null);
  return init && quoteHost(init.origin, 'kubeadm init was run without --control-plane-endpoint.');
}

function isJoiningAsMaster(machine: Machine, { facts, machines }: Topology): boolean {
  if (machine.node || eventsOn(machine.facts, 'join-completed', 'join-certs-downloaded').length > 0)
    return false;
  const isPlanned =
    machine.expected?.roles.includes('control-plane') &&
    facts.wholeListing('node') &&
    !hasJoined(machine) &&
    machines.nodes.some((node) => node.expected && isMaster(node));
  return runOn(machine.facts, 'join')?.controlPlane ?? Boolean(isPlanned);
}

export const noControlPlaneEndpoint: Check = {
  id: 'no-control-plane-endpoint',
  family: 'joining',
  title: 'No endpoint for a second master',
  explanation:
    "A cluster made without --control-plane-endpoint has its first master's own address in every kubeconfig. kubeadm refuses to add a second master, since nothing would use it.",
  proof:
    "kubeadm join says that there is no stable controlPlaneEndpoint, or a host is joining as a master and kubeadm's config has none.",
  quietOn: ['A single master that stays single', 'Workers that join'],
  remedy: "Set controlPlaneEndpoint, and reissue the API server's certificate.",
  breaks: ['join-settings'],
  explainedBy: ['kubeadm-config-key-ignored'],
  run(topology) {
    const unset = quoteUnset(topology);
    const refused = stalledAt(topology, 'join-no-endpoint');
    const joining = unset
      ? topology.machines.all.filter((machine) => isJoiningAsMaster(machine, topology))
      : [];
    const hosts = refused.length > 0 ? refused : joining;
    if (hosts.length === 0) return topology.facts.one('kubeadmConfig') ? [] : NOT_APPLICABLE;
    return [
      {
        severity: 'error',
        nodes: hosts,
        title: `${who(hosts, 'host')} cannot join as a master: the cluster has no controlPlaneEndpoint`,
        effect:
          "Everything dials the first master's own address, so kubeadm refuses to add another. Workers can still join.",
        evidence: [...refused.flatMap(({ quotes }) => quotes), ...(unset ? [unset] : [])],
        fix: SET_ENDPOINT,
      },
    ];
  },
};
