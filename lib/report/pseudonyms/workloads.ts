import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { DaemonSetFact, NodeFact, PodFact } from '@/lib/evidence/facts';
import { AGENT_PODS } from '@/lib/evidence/facts/cni';
import { cniOfAgent, daemonSetsOf } from '@/lib/topology/cni/agents';
import { isPresent, unique } from '@/lib/util/collections';
import { numberer, wordReplacer } from './names';

const SYSTEM_NAMESPACE = /^(default|kube-(system|public|flannel)|calico-system|tigera-operator|cilium)$/;
const SYSTEM_WORKLOAD =
  /^(kube-(apiserver|controller-manager|scheduler|proxy|multus)|etcd|coredns|kube-dns|konnectivity|(rke2-)?multus)\b/;
/** Labels whose values come from a short, public list. */
const PLAIN_LABEL = /^(beta\.)?kubernetes\.io\/(os|arch|hostname)$/;
const PLAIN_VALUE = /^(|true|false|virtual-kubelet)$/;
/** Under these prefixes of Kubernetes's own, users choose names too. */
const OPEN_PREFIX = /^(node-role|([\w.-]+\.)?(node-restriction|node|kubelet))\.kubernetes\.io\//;
const STANDARD_NAME =
  /\/(control-?plane|master|etcd|worker|node|not-ready|unreachable|unschedulable|(disk|memory|pid)-pressure|network-unavailable|out-of-service|instance-type|windows-build|exclude-from-external-load-balancers|microk8s-(controlplane|worker))$/;
const WELL_KNOWN_KEY =
  /^([\w.-]+\.)?(kubernetes\.io|k8s\.io|cilium\.io|microk8s\.io|amazonaws\.com|google\.com|azure\.com|digitalocean\.com|linode\.com|scaleway\.com|oraclecloud\.com|gardener\.cloud)\/|^(type|alibabacloud\.com\/.*)$/;

/** Replaces the names of what users run and label. The system's own stay, since checks and fixes need them. */
export function withoutWorkloadNames(evidence: Evidence): {
  evidence: Evidence;
  inText: (text: string) => string;
} {
  const facts = new FactIndex(evidence);
  const agents = daemonSetsOf(facts)
    .filter(cniOfAgent)
    .map(({ name }) => name);
  const isSystem = (name: string) =>
    SYSTEM_WORKLOAD.test(name) || agents.some((agent) => name.startsWith(agent));
  const [nextWorkload, nextNamespace, nextKey, nextValue] = [
    numberer((number) => `workload${number}`),
    numberer((number) => `namespace${number}`),
    numberer((number) => `key${number}`),
    numberer((number) => `value${number}`),
  ];
  const workload = (name: string) => (isSystem(name) ? name : nextWorkload(name));
  const namespace = (name: string | undefined) =>
    name === undefined || name === AGENT_PODS || SYSTEM_NAMESPACE.test(name) ? name : nextNamespace(name);
  const key = (name: string) => {
    if (OPEN_PREFIX.test(name) && !STANDARD_NAME.test(name))
      return `${name.startsWith('node-role.') ? 'node-role' : 'node'}.kubernetes.io/${nextKey(name)}`;
    return WELL_KNOWN_KEY.test(name) || name === 'metadata.name' ? name : nextKey(name);
  };
  const value = (of: string, text: string) =>
    PLAIN_LABEL.test(of) || of === 'metadata.name' || PLAIN_VALUE.test(text) ? text : nextValue(text);
  const labels = (all: Record<string, string> | undefined) =>
    all && Object.fromEntries(Object.entries(all).map(([name, text]) => [key(name), value(name, text)]));
  const taint = <T extends { key?: string; value?: string }>(each: T): T => ({
    ...each,
    key: each.key && key(each.key),
    value: each.value && value(each.key ?? '', each.value),
  });

  const node = (fact: NodeFact): NodeFact => ({
    ...fact,
    labels: labels(fact.labels),
    taints: fact.taints?.map(taint),
    providerId: fact.providerId && `provider://${nextValue(fact.providerId)}`,
  });
  const pod = (fact: PodFact): PodFact => ({
    ...fact,
    name: workload(fact.name),
    namespace: namespace(fact.namespace),
    daemonSet: fact.daemonSet && workload(fact.daemonSet),
  });
  const daemonSet = (fact: DaemonSetFact): DaemonSetFact => {
    const { name, hostNetwork, desired, ready } = fact;
    const own = { name: workload(name), namespace: namespace(fact.namespace), hostNetwork, desired, ready };
    if (!isSystem(name)) return own;
    const affinity = fact.affinity?.map((term) =>
      term.map((each) => ({
        ...each,
        key: key(each.key),
        values: each.values.map((text) => value(each.key, text)),
      })),
    );
    // An image's path can name a company; its last part is the program and its version.
    const containers = fact.containers?.map((each) => ({
      ...each,
      image: each.image.slice(each.image.lastIndexOf('/') + 1),
    }));
    return {
      ...fact,
      ...own,
      containers,
      affinity,
      nodeSelector: labels(fact.nodeSelector),
      tolerations: fact.tolerations?.map(taint),
    };
  };

  const observations = evidence.observations.map((seen): Observation => {
    if (seen.kind === 'node') return { ...seen, facts: seen.facts.map(node) };
    if (seen.kind === 'pod')
      return { ...seen, scope: seen.scope && namespace(seen.scope), facts: seen.facts.map(pod) };
    if (seen.kind === 'daemonSet')
      return { ...seen, scope: seen.scope && namespace(seen.scope), facts: seen.facts.map(daemonSet) };
    if (seen.kind !== 'program') return seen;
    const placed = seen.facts.map((fact) => ({
      ...fact,
      pod: fact.pod && { name: workload(fact.pod.name), namespace: namespace(fact.pod.namespace) ?? '' },
    }));
    return { ...seen, scope: seen.scope && namespace(seen.scope), facts: placed };
  });

  // In commands and log lines too. A name that is a plain word, such as "client", cannot be told from that word.
  const objects = [...facts.all('pod'), ...facts.all('daemonSet')];
  const names = new Set(objects.map(({ name }) => name).filter((name) => !isSystem(name)));
  const spaces = unique(objects.map((each) => each.namespace).filter(isPresent)).filter(
    (name) => !SYSTEM_NAMESPACE.test(name),
  );
  const inText = wordReplacer([...names, ...spaces], (word) =>
    names.has(word) ? nextWorkload(word) : nextNamespace(word),
  );
  return { evidence: { ...evidence, observations }, inText };
}
