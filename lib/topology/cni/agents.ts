import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { Machine } from '@/lib/topology/machines';
import { groupBy } from '@/lib/util/collections';

type DaemonSet = Known<'daemonSet'>;

/** Matched against a DaemonSet's name and its containers' names. The first match wins. */
const AGENT_NAMES: [cni: string, pattern: RegExp][] = [
  ['canal', /^(rke2-)?canal(-node)?$/],
  ['flannel', /^(kube-|rke2-)?flannel(-ds)?(-(amd64|arm|arm64|ppc64le|s390x|windows.*))?$/],
  ['calico', /^calico-node(-windows)?$/],
  ['cilium', /^(cilium|cilium-agent|anetd)$/],
  ['weave', /^weave-net$/],
  ['kube-router', /^kube-router$/],
  ['kindnet', /^kindnet(-cni)?$/],
  ['antrea', /^antrea-agent$/],
  ['aws-vpc', /^aws-node$/],
  ['azure', /^azure-cns$/],
  ['kube-ovn', /^kube-ovn-cni$/],
  ['ovn-kubernetes', /^ovnkube-node$/],
];

export function cniOfAgent(daemonSet: DaemonSet): string | undefined {
  const names = [daemonSet.name, ...(daemonSet.containers ?? []).map(({ name }) => name)];
  if (names.includes('calico-node') && names.includes('kube-flannel')) return 'canal';
  return AGENT_NAMES.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0];
}

/** Without an owner, go by the name: the DaemonSet's, a dash and one random word. */
const ownerName = (pod: Known<'pod'>) => pod.daemonSet ?? pod.name.replace(/-[a-z0-9]+$/, '');

/** The DaemonSets in the evidence. A paste often shows only a CNI's pods, whose names give theirs away. */
export function daemonSetsOf(facts: FactIndex): DaemonSet[] {
  const listed = facts.all('daemonSet');
  if (facts.wholeListing('daemonSet')) return listed;
  const implied = [...groupBy(facts.all('pod'), ownerName)]
    .map(([name, pods]) => ({
      name,
      namespace: pods[0].namespace,
      desired: pods.length,
      origin: pods[0].origin,
    }))
    .filter((daemonSet) => cniOfAgent(daemonSet) && !listed.some(({ name }) => name === daemonSet.name));
  return [...listed, ...implied];
}

/** Calico, Cilium and kube-router can each enforce policy on top of another CNI's network. */
export function onlyEnforcesPolicy(daemonSet: DaemonSet, facts: FactIndex): boolean {
  switch (cniOfAgent(daemonSet)) {
    case 'calico': {
      const settings = facts.one('calicoSettings');
      return (
        settings?.ipam === 'cloud' ||
        (daemonSet.env?.CALICO_NETWORKING_BACKEND ?? settings?.backend) === 'none'
      );
    }
    case 'cilium':
      // "portmap" chains a plugin after Cilium, which still is the network.
      return ![undefined, 'none', 'portmap'].includes(facts.one('ciliumConfig')?.chainingMode);
    case 'kube-router':
      return daemonSet.flags?.['run-router'] === 'false';
    default:
      return false;
  }
}

export function isPodOf(pod: Known<'pod'>, { name, namespace }: DaemonSet): boolean {
  if (pod.namespace && namespace && pod.namespace !== namespace) return false;
  return ownerName(pod) === name;
}

/** The pod of these DaemonSets on a machine; a ready one, if there are several. */
export function agentPodOn(machine: Machine, agents: readonly DaemonSet[]): Known<'pod'> | undefined {
  const pods = machine.pods.filter((pod) => agents.some((agent) => isPodOf(pod, agent)));
  return pods.find((pod) => pod.ready) ?? pods[0];
}

export function flannelVersion(agents: readonly DaemonSet[]): string | undefined {
  const images = agents.flatMap(({ containers = [] }) => containers.map(({ image }) => image));
  return images.map((image) => /flannel:(v?\d[^@]*)/.exec(image)?.[1]).find(Boolean);
}
