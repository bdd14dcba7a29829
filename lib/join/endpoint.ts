import { isReady } from '@/lib/topology/node-status';
import { API_PORT, portOf, RKE2_PORT } from '@/lib/net/ports';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { commonest } from '@/lib/util/collections';
import type { JoinSetup, Newcomer } from './types';

export interface JoinInput {
  newcomer: Newcomer;
  topology: Topology;
  setup: JoinSetup;
}

export const isRancherJoin = ({ method }: Newcomer): boolean => method === 'k3s' || method === 'rke2';

export const joinsAsMaster = ({ role }: Newcomer): boolean => role === 'control-plane';

const withPort = (host: string, port: number) =>
  host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;

/** A URL, "host:port" or a bare host, as "host:port". */
export function hostAndPort(text: string): string | undefined {
  const host = hostOf(text);
  const usual = text.includes('://') ? 443 : API_PORT;
  return host && withPort(host, portOf(text) ?? usual);
}

/** The master on which to run a command: never the one that is being replaced. */
export function workingMaster({ replaces }: Newcomer, { machines }: Topology): Machine | undefined {
  const masters = machines.all.filter((machine) => isMaster(machine) && machine.name !== replaces);
  return masters.find(isReady) ?? masters[0];
}

/** The port on which the masters themselves serve, which need not be their balancer's. */
export const apiPortOf = ({ facts }: Topology): number =>
  commonest(facts.all('apiServer').map(({ port }) => port)) ?? API_PORT;

/** Where the other nodes were told to register, which may be a balancer. A master that is down is of no use. */
function rancherServer({ replaces }: Newcomer, { machines }: Topology): string | undefined {
  const servers = machines.nodes.flatMap(({ node }) => hostAndPort(node.rancher?.flags.server ?? '') ?? []);
  const usable = servers.filter((server) => {
    const host = hostOf(server) ?? '';
    const machine = machines.find(host);
    // Once its Node is deleted, a dead master's address cannot be told from a balancer's.
    return machine ? isReady(machine) && machine.name !== replaces : !replaces && !isLoopbackHost(host);
  });
  return commonest(usable);
}

/** What the new host dials first, as "host:port". Null when nothing tells. */
export function joinEndpoint({ newcomer, topology, setup }: JoinInput): string | null {
  const address = workingMaster(newcomer, topology)?.addresses[0];
  const port = newcomer.method === 'rke2' ? RKE2_PORT : apiPortOf(topology);
  const direct = address ? withPort(address, port) : null;
  if (isRancherJoin(newcomer)) return rancherServer(newcomer, topology) ?? direct;

  const stated = topology.facts.one('kubeadmConfig')?.controlPlaneEndpoint ?? setup.clusterInfo?.endpoint;
  // Kubespray gives each node a proxy of its own, which a bare host does not have yet.
  const isLocalProxy = newcomer.method === 'kubespray' && isLoopbackHost(hostOf(stated ?? '') ?? '');
  return (stated && !isLocalProxy ? hostAndPort(stated) : undefined) ?? direct;
}
