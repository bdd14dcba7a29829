import type { FactIndex } from '@/lib/evidence/fact-index';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { INSTALLER_UNITS, INSTALLER_PROGRAMS, SERVER_UNITS, INSTALLERS } from '@/lib/knowledge/installers';
import { canonicalIp } from '@/lib/net/range';
import { eventsOn, exists, runs, serviceOn } from './host';
import type { Machine, Machines } from './machines';
import { standing } from './standing';

const API_PORT = /:(6443|9345)$/;

/** Whether an init or a join has given its kubelet a cluster. Undefined when the evidence does not say. */
export function hasJoined(facts: FactIndex, { name, node }: Machine): boolean | undefined {
  if (
    node ||
    runs(facts, name, ...INSTALLER_PROGRAMS)?.is ||
    INSTALLER_UNITS.some((unit) => serviceOn(facts, name, unit)?.enabled)
  )
    return true;
  const credentials = ['kubelet.conf', 'bootstrap-kubelet.conf'].map(
    (file) => exists(facts, name, `/etc/kubernetes/${file}`)?.is,
  );
  if (credentials.includes(true)) return true;
  const setUp = ['join-completed', 'node-registering', 'kubeadm-kubelet-silent'] as const;
  if (credentials[0] !== false && setUp.some((type) => standing(facts, name, type, 'kubeadm-reset')))
    return true;
  if (
    runs(facts, name, 'kubelet')?.is &&
    serviceOn(facts, name, 'kubelet')?.state === 'active' &&
    eventsOn(facts, name, 'kubelet-started').length > 0
  )
    return true;
  const waitsForConfig = eventsOn(facts, name, 'kubelet-not-configured').length > 0;
  return credentials[0] === false || waitsForConfig ? false : undefined;
}

/** Whether it is a Node. A machine without a real name may be any Node whose address is not known. */
export function isRegistered(facts: FactIndex, machines: Machines, machine: Machine): boolean | null {
  if (machine.node) return true;
  if (!facts.wholeListing('node')) return null;
  const isNameless = machine.name === UNNAMED_HOST || canonicalIp(machine.name) !== undefined;
  const comparable = machine.addresses.length > 0 && machines.nodes.every(({ node }) => node.internalIps);
  return isNameless && !comparable ? null : false;
}

/** Gives roles to the machines that no Node object speaks for, and to masters that an installer labels in its own way. */
export function addHostRoles(facts: FactIndex, machines: Machines): void {
  const labels = INSTALLERS.flatMap(({ marks }) => marks.masterLabel ?? []);
  for (const { node, roles } of machines.nodes) {
    if (!labels.some((label) => node.labels?.[label] !== undefined)) continue;
    roles.delete('worker');
    roles.add('control-plane');
  }
  for (const machine of machines.all.filter(({ host }) => host)) {
    const { name, roles, node } = machine;
    const balancesApi = facts
      .on(name, 'balancer')
      .some(({ backends }) => backends.some((backend) => API_PORT.test(backend)));
    const isApiServer =
      runs(facts, name, 'kube-apiserver')?.is ||
      exists(facts, name, '/etc/kubernetes/manifests/kube-apiserver.yaml')?.is ||
      facts.on(name, 'container').some(({ program }) => program === 'kube-apiserver') ||
      SERVER_UNITS.some((unit) => serviceOn(facts, name, unit)?.enabled);
    if (node?.roles) continue;
    if (isApiServer) roles.add('control-plane');
    const joined = hasJoined(facts, machine);
    // Kubespray's workers each run a balancer for themselves.
    if (balancesApi && !joined) roles.add('load-balancer');
    if (
      roles.size === 0 &&
      joined &&
      exists(facts, name, '/etc/kubernetes/manifests/kube-apiserver.yaml')?.is === false
    )
      roles.add('worker');
  }
}
