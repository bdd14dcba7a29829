import type { TestCluster } from './cluster';
import { condition, FLANNEL, NOW, type KubeObject } from './objects';

export function setPodCidrs(node: KubeObject, ...cidrs: string[]) {
  Object.assign(node.spec, { podCIDR: cidrs[0], podCIDRs: cidrs.length > 0 ? cidrs : undefined });
}

export function setPodIp(pod: KubeObject, ip: string) {
  Object.assign(pod.status, { podIP: ip, podIPs: [{ ip }] });
}

export function setCondition(node: KubeObject, ...fields: Parameters<typeof condition>) {
  const others = node.status.conditions.filter(({ type }) => type !== fields[0]);
  node.status.conditions = [...others, condition(...fields)];
}

/** Sets a static pod's flag, or takes it away. */
export function setFlag(pod: KubeObject, flag: string, value?: string) {
  const [container] = pod.spec.containers;
  container.command = container.command.filter((word) => !word.startsWith(`--${flag}=`));
  if (value !== undefined) container.command.push(`--${flag}=${value}`);
}

export function crashLoop(pod: KubeObject) {
  pod.status.conditions = [{ type: 'Ready', status: 'False' }];
  Object.assign(pod.status.containerStatuses[0], {
    ready: false,
    restartCount: 7,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
  });
}

export const goSilent = (node: KubeObject) =>
  setCondition(node, 'Ready', 'Unknown', 'NodeStatusUnknown', 'Kubelet stopped posting node status.');

export const loseCniConfig = (node: KubeObject) =>
  setCondition(
    node,
    'Ready',
    'False',
    'KubeletNotReady',
    'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized',
  );

export function loseFlannelAnnotations(node: KubeObject) {
  const kept = Object.entries(node.metadata.annotations).filter(([key]) => !key.startsWith(FLANNEL));
  node.metadata.annotations = Object.fromEntries(kept);
}

/** Makes it a node that joined half a minute ago and has run no pod yet. */
export function justJoined(cluster: TestCluster, name: string) {
  cluster.node(name).metadata.creationTimestamp = new Date(Date.parse(NOW) - 30_000).toISOString();
  cluster.remove(...cluster.podsOn(name, 'web-'));
}

/** `thief` gets `owner`'s podCIDR, and its pods get the same addresses. */
export function duplicatePodCidr(cluster: TestCluster, owner: string, thief: string) {
  setPodCidrs(cluster.node(thief), ...cluster.node(owner).spec.podCIDRs);
  const originals = cluster.podsOn(owner, 'web-');
  cluster.podsOn(thief, 'web-').forEach((pod, index) => setPodIp(pod, originals[index].status.podIP));
}

export function duplicateVtepMac(cluster: TestCluster, owner: string, clone: string) {
  const key = `${FLANNEL}backend-data`;
  cluster.node(clone).metadata.annotations[key] = cluster.node(owner).metadata.annotations[key];
}

export function advertise(cluster: TestCluster, ip: string, ...names: string[]) {
  for (const name of names) cluster.node(name).metadata.annotations[`${FLANNEL}public-ip`] = ip;
}
