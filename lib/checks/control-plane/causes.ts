import type { Cause } from '@/lib/checks/check';
import { holdsQuorum } from '@/lib/topology/etcd/quorum';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { urlsIn } from '@/lib/topology/etcd/settings';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { flagOn, mastersOf } from '@/lib/topology/control-plane/api-servers';

/** The machines whose members an API server uses. Unless told otherwise, it uses the one beside it. */
function storageOf(topology: Topology, server: Machine): (string | undefined)[] {
  const members = topology.etcd.members.map(({ machine }) => machine);
  const hosts = urlsIn(flagOn(topology, server, 'kube-apiserver', 'etcd-servers')?.value).map(
    (url) => hostOf(url) ?? '',
  );
  if (hosts.length === 0) return members.includes(server.name) ? [server.name] : members;
  return hosts.map((host) => (isLoopbackHost(host) ? server : topology.machines.find(host))?.name);
}

/** While quorum holds, what stops some members stops only the API servers that use no other. */
function isBystander(
  topology: Topology,
  blamed: readonly { name: string }[],
  { check, nodes, breaks }: Cause,
): boolean {
  const members = topology.etcd.members.map(({ machine }) => machine);
  const stopsMembers =
    check.startsWith('etcd-') ||
    (blamed.length === 0 && (breaks.includes('etcd-member') || breaks.includes('kubelet')));
  const isOfSome =
    nodes.some((name) => members.includes(name)) && members.some((name) => !nodes.includes(name));
  if (!stopsMembers || !isOfSome || breaks.includes('api-path')) return false;
  const servers = mastersOf(topology).filter((master) => blamed.length === 0 || blamed.includes(master));
  const isStopped = (server: Machine) =>
    storageOf(topology, server).every((name = '') => nodes.includes(name));
  return servers.length === 0 || !servers.every(isStopped);
}

/** The finding that explains an outage of the API on these machines. Undefined leaves that to the usual rule. */
export function causeOfOutage(
  topology: Topology,
  blamed: readonly { name: string }[],
  causes: Cause[],
): string | null | undefined {
  const able = holdsQuorum(topology)
    ? causes.filter((cause) => !isBystander(topology, blamed, cause))
    : causes;
  if (able.length === causes.length) return undefined;
  const covers = ({ nodes }: Cause) => nodes.length === 0 || blamed.every(({ name }) => nodes.includes(name));
  return able.find(covers)?.id ?? null;
}
