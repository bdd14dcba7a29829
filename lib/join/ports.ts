import { trafficName, tunnelOf } from '@/lib/checks/traffic/tunnel';
import { portOf, RKE2_PORT } from '@/lib/net/ports';
import { cniTitle } from '@/lib/topology/cni/titles';
import type { Topology } from '@/lib/topology/topology';
import { apiPortOf, joinsAsMaster } from './endpoint';
import type { NeededPort, Newcomer } from './types';

const ALL_NODES = 'between all nodes';

const needed = (port: string, direction: string, purpose: string): NeededPort => ({
  port,
  direction,
  purpose,
});

function usesBgp({ facts, network }: Topology): boolean {
  if (network.cni !== 'calico') return network.cni === 'kube-router';
  const backend = facts.all('calicoSettings').find((settings) => settings.backend)?.backend;
  return backend ? backend === 'bird' : network.dataPath?.backend !== 'vxlan';
}

function cniPorts(topology: Topology): NeededPort[] {
  const { cni, agents } = topology.network;
  const tunnel = tunnelOf(topology);
  const ports: NeededPort[] = [];
  if (tunnel) {
    const purpose = `Pods' traffic, in the tunnel of ${cniTitle(cni)}${tunnel.assumed ? ' (its default port)' : ''}`;
    ports.push(needed(trafficName(tunnel), ALL_NODES, purpose));
  }
  if (usesBgp(topology)) ports.push(needed('TCP 179', ALL_NODES, 'BGP, which spreads the routes to pods'));
  if (agents.some(({ namespace }) => namespace === 'calico-system'))
    ports.push(needed('TCP 5473', ALL_NODES, "Calico's Typha"));
  if (cni === 'cilium') ports.push(needed('TCP 4240', ALL_NODES, "Cilium's health checks"));
  if (cni === 'weave') {
    ports.push(needed('TCP 6783', ALL_NODES, "Weave Net's control traffic"));
    const other = tunnel?.port === 6784 ? 6783 : 6784;
    ports.push(needed(`UDP ${other}`, ALL_NODES, "Weave Net's other data path"));
  }
  return ports;
}

function masterPorts({ method }: Newcomer, topology: Topology): NeededPort[] {
  const { layout } = topology.etcd;
  const ports = [
    needed(`TCP ${apiPortOf(topology)}`, 'from all nodes and the balancer', 'Its own API server'),
  ];
  if (method === 'rke2')
    ports.push(needed(`TCP ${RKE2_PORT}`, 'from all nodes', 'Registration with this server'));
  if (layout === 'external') ports.push(needed('TCP 2379', "to etcd's hosts", "etcd's clients"));
  else if (layout !== 'none')
    ports.push(needed('TCP 2379-2380', 'between masters', "etcd's clients and peers"));
  return ports;
}

export function neededPorts(newcomer: Newcomer, topology: Topology): NeededPort[] {
  const endpoint = topology.facts.one('kubeadmConfig')?.controlPlaneEndpoint;
  const registration = needed(`TCP ${RKE2_PORT}`, 'to the servers', 'Registration with RKE2');
  return [
    needed(`TCP ${portOf(endpoint) ?? apiPortOf(topology)}`, 'to the API endpoint', 'The Kubernetes API'),
    ...(newcomer.method === 'rke2' ? [registration] : []),
    needed('TCP 10250', 'from the masters', 'The kubelet: logs, exec and metrics'),
    ...(joinsAsMaster(newcomer) ? masterPorts(newcomer, topology) : []),
    ...cniPorts(topology),
    needed('TCP and UDP 30000-32767', 'from clients', 'NodePort Services, if you use them'),
  ];
}
