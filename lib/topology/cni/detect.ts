import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { inAny } from '@/lib/net/range';
import { conditionOf } from '@/lib/topology/node-status';
import { groupBy, sum } from '@/lib/util/collections';
import { cniOfAgent, daemonSetsOf, onlyEnforcesPolicy } from './agents';
import { cniAtWork, cniConfigured } from './host-marks';
import type { NetworkInput } from './pod-network';

const CONDITION_REASONS: Record<string, string> = {
  FlannelIsUp: 'flannel',
  CalicoIsUp: 'calico',
  CalicoIsDown: 'calico',
  CiliumIsUp: 'cilium',
  WeaveIsUp: 'weave',
  RouteCreated: 'cloud-routes',
  NoRouteCreated: 'cloud-routes',
};

const CALICO_HELPERS = /^calico-(kube-controllers|typha)-/;

/** The DaemonSets that provide a pod network, by CNI. */
export function deployedNetworks(facts: FactIndex): Map<string, Known<'daemonSet'>[]> {
  return groupBy(daemonSetsOf(facts), (agent) =>
    onlyEnforcesPolicy(agent, facts) ? null : cniOfAgent(agent),
  );
}

function fromDaemonSets(facts: FactIndex): string | undefined {
  const reach = (agents: Known<'daemonSet'>[]) =>
    sum(agents.map(({ ready = 0, desired = 0 }) => ready + desired));
  const [widest] = [...deployedNetworks(facts)].toSorted(([, a], [, b]) => reach(b) - reach(a));
  const calicoPolicy = daemonSetsOf(facts).some(
    (agent) => cniOfAgent(agent) === 'calico' && onlyEnforcesPolicy(agent, facts),
  );
  if (!calicoPolicy) return widest?.[0];
  if (!widest) return facts.all('node').some((node) => node.flannel) ? 'canal' : 'calico';
  return widest[0] === 'flannel' ? 'canal' : widest[0];
}

/** k3s runs flannel inside its own process unless told not to. */
function builtIntoK3s(facts: FactIndex): string | undefined {
  const servers = facts.all('node').flatMap(({ rancher }) => (rancher?.mode === 'server' ? rancher : []));
  const builtIn = servers.every(
    ({ distribution, flags }) => distribution === 'k3s' && flags['flannel-backend'] !== 'none',
  );
  return servers.length > 0 && builtIn && facts.all('node').some((node) => node.flannel)
    ? 'flannel'
    : undefined;
}

/** Under Canal, Calico has no blocks, and any tunnel address of its own lies in the podCIDR. */
function calicoDefersToFlannel(facts: FactIndex): boolean {
  return (
    facts.all('calicoBlock').length === 0 &&
    facts
      .all('node')
      .every(({ calico, podCidrs = [] }) => (calico?.tunnelIps ?? []).every((ip) => inAny(podCidrs, ip)))
  );
}

/** flanneld never removes its annotations, so any other CNI's marks are the newer ones. */
function fromNodeMarks({ facts, machines }: NetworkInput): string | undefined {
  const nodes = facts.all('node');
  const flannel = nodes.some((node) => node.flannel) || facts.all('flannelLease').length > 0;
  const isCurrent = (name: string | null) => nodes.length === 0 || machines.named(name) !== undefined;
  if (facts.all('ciliumNode').some(({ name }) => isCurrent(name))) return 'cilium';
  if (nodes.some((node) => node.calico) || facts.all('calicoBlock').some(({ node }) => isCurrent(node))) {
    return flannel && calicoDefersToFlannel(facts) ? 'canal' : 'calico';
  }
  if (flannel) return 'flannel';
  return machines.nodes
    .map((machine) => conditionOf(machine, 'NetworkUnavailable')?.reason ?? '')
    .flatMap((reason) => (Object.hasOwn(CONDITION_REASONS, reason) ? CONDITION_REASONS[reason] : []))
    .find(Boolean);
}

function fromConfiguration({ facts, install }: NetworkInput): string | undefined {
  const stated = facts
    .all('statedRange')
    .map(({ definedBy }) => definedBy)
    .join();
  if (facts.one('ciliumConfig') ?? stated.includes('cluster-pool')) return 'cilium';
  const calico = facts.one('calicoPool') ?? facts.one('calicoSettings');
  const flannel =
    facts.one('flannelConfig') ?? facts.all('flannelLookup').find((key) => key.configured || key.hasConfig);
  if (flannel) return calico ? 'canal' : 'flannel';
  if (calico ?? /calico/i.test(stated)) return 'calico';
  if (facts.all('pod').some(({ name }) => CALICO_HELPERS.test(name))) return 'calico';
  return install.installer === 'k3s' &&
    !facts.all('node').some((node) => node.rancher?.flags['flannel-backend'] === 'none')
    ? 'flannel'
    : undefined;
}

/** What is deployed counts before the marks that an earlier CNI may have left behind. */
export function detectCni(input: NetworkInput): string {
  return (
    fromDaemonSets(input.facts) ??
    builtIntoK3s(input.facts) ??
    fromNodeMarks(input) ??
    cniAtWork(input.facts) ??
    fromConfiguration(input) ??
    cniConfigured(input.facts) ??
    'unknown'
  );
}
