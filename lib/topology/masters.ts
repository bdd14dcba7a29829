import type { FactIndex } from '@/lib/evidence/fact-index';
import { isLoopback } from '@/lib/net/scope';
import { isMaster, type Machines } from './machines';

/** A Node that runs an API server is a master, whatever its labels say. */
export function placeApiServerPods(facts: FactIndex, machines: Machines): void {
  const apiServers = facts.all('program').filter(({ program }) => program === 'kube-apiserver');
  for (const { host, flags, origin } of apiServers) {
    if (!host) continue;
    const advertised = flags?.['advertise-address'];
    const machine = machines.place({ name: host, hosts: advertised ? [advertised] : [], origin });
    machines.addRole(machine, 'control-plane', machine.node?.roles?.length === 0 ? 'worker' : undefined);
  }
  for (const machine of machines.all) {
    const { name, node, pods } = machine;
    if (!node?.roles && pods.some((pod) => pod.name === `kube-apiserver-${name}`))
      machines.addRole(machine, 'control-plane');
  }
}

/** Finds masters that run no kubelet by their addresses behind the `kubernetes` Service. */
export function placeApiServerAddresses(facts: FactIndex, machines: Machines): void {
  const apiServers = facts.all('apiServer').filter(({ ip }) => !isLoopback(ip));
  const unmatched = apiServers.filter(({ ip }) => !machines.knows(ip));
  const matched = new Set(apiServers.map(({ ip }) => machines.find(ip)));
  // An address that no machine is known by may be a second NIC or a VIP of a known master.
  const spareMasters = machines.all.filter((machine) => isMaster(machine) && !matched.has(machine));
  for (const machine of matched) if (machine) machines.addRole(machine, 'control-plane');
  if (spareMasters.length > 0) return;
  for (const { ip, origin } of unmatched)
    machines.place({ name: ip, hosts: [ip], role: 'control-plane', origin });
}
