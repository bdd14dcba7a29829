/** Which of a host's programs send the cluster's own traffic to a proxy. */
import type { Known } from '@/lib/evidence/known';
import { newestOf } from '@/lib/evidence/order';
import { formatAddress, toRange } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import { eventsOn, NAT_ADDRESS, settingOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isPresent, unique } from '@/lib/util/collections';
import { runOn } from './attempts';
import { bypassesProxy } from '@/lib/net/no-proxy';

/** The proxy variables of one program, or of the login shell. */
export interface ProxyScope {
  /** The unit that reads them; absent for a shell. */
  unit?: string;
  proxy: Known<'setting'>;
  noProxy?: Known<'setting'>;
  /** The cluster's addresses and ranges that its NO_PROXY lacks. */
  lacks: string[];
  /** The API server is among them. */
  losesApi: boolean;
}

const UNIT = /kube-apiserver|kubelet|k3s(?:-agent)?|rke2-(?:server|agent)|containerd|crio|docker/;
const RUNTIMES = ['containerd', 'crio', 'docker'];

/** Go accepts brackets around an IPv4 address too, and Calico writes them. */
export const hostIn = (endpoint: string): string | undefined =>
  hostOf(endpoint.replace(/\[([\d.]+)\]/, '$1'));

/** What the whole cluster's hosts must reach directly. */
export function clusterTargets({ ranges, machines, facts }: Topology) {
  const endpoint = facts.one('kubeadmConfig')?.controlPlaneEndpoint ?? facts.one('apiContact')?.server;
  const masters = machines.all.filter(isMaster).flatMap(({ addresses }) => addresses.slice(0, 1));
  const services = ranges.services.map(({ cidr }) => cidr);
  return {
    api: endpoint ? [hostIn(endpoint)].filter(isPresent) : masters,
    ranges: [...services, ...ranges.cluster.map(({ cidr }) => cidr)],
    apiService: services
      .map(toRange)
      .map(({ family, first }) => formatAddress(family, first + 1n))
      .slice(0, 1),
  };
}

export type Targets = ReturnType<typeof clusterTargets>;

/** Where this host dials the API server, as far as its own evidence says. */
function apiDialledBy({ facts }: Machine): string[] {
  const init = runOn(facts, 'init');
  const endpoints = [
    runOn(facts, 'join')?.endpoint,
    init?.controlPlaneEndpoint ?? init?.advertiseAddress,
    ...(['kubelet', 'k3s', 'rke2'] as const).map((area) => settingOn(facts, area, 'server')?.value),
    ...eventsOn(facts, 'join-api-unreachable', 'proxy-used').flatMap(({ subject }) =>
      subject?.includes('/') ? [] : subject,
    ),
  ];
  return unique(endpoints.flatMap((endpoint) => (endpoint && hostIn(endpoint)) ?? []));
}

function neededBy(unit: string | undefined, machine: Machine, cluster: Targets, topology: Topology) {
  const refused = eventsOn(machine.facts, 'proxy-refused').flatMap(
    ({ subject }) => (subject && hostIn(subject)) ?? [],
  );
  // A runtime only pulls images, but Calico's plugin inherits its variables and dials the API's Service.
  if (unit && RUNTIMES.includes(unit)) {
    const hasPlugin = unit !== 'docker' && /calico|canal/.test(topology.network.cni);
    const services = refused.filter((host) => !topology.machines.knows(host));
    return { api: hasPlugin ? unique([...cluster.apiService, ...services]) : [], rest: [] };
  }
  const own = machine.addresses.filter((ip) => ip !== NAT_ADDRESS).slice(0, 1);
  if (unit === 'kube-apiserver') return { api: [], rest: [...own, ...cluster.ranges] };
  // A kubectl that has listed the nodes gets through, by whatever way.
  const isKubectlInDoubt = !unit && topology.machines.nodes.length === 0;
  const kubectl = isKubectlInDoubt ? settingOn(machine.facts, 'kubectl', 'server') : undefined;
  const dialled = unique([...apiDialledBy(machine), ...refused, kubectl && hostIn(kubectl.value)]).filter(
    isPresent,
  );
  const runs = machine.facts.on('kubeadmRun');
  // kubeadm hands its shell's variables to the control plane.
  const ranges = !unit && !machine.node && runs.some((run) => run.controlPlane) ? cluster.ranges : [];
  if (dialled.length > 0) return { api: dialled, rest: ranges };
  const likely = cluster.api.length > 0 ? cluster.api : own;
  return unit || runs.length > 0 ? { api: likely, rest: ranges } : { api: [], rest: likely };
}

/** The scopes on a host that have an HTTPS proxy. The API is never dialled over plain HTTP. */
export function proxiesOn(machine: Machine, cluster: Targets, topology: Topology): ProxyScope[] {
  const settings = machine.facts.on('setting').filter(({ area }) => area === 'proxy');
  return [...groupBy(settings, ({ file = '' }) => UNIT.exec(file)?.[0] ?? '')].flatMap(([owner, own]) => {
    const last = (name: string) => newestOf(own.filter((setting) => setting.name === name));
    const [unit, proxy, noProxy] = [owner || undefined, last('https-proxy'), last('no-proxy')];
    if (!proxy?.value) return [];
    const { api, rest } = neededBy(unit, machine, cluster, topology);
    const lacks = unique([...api, ...rest]).filter((target) => !bypassesProxy(noProxy?.value ?? '', target));
    return { unit, proxy, noProxy, lacks, losesApi: api.some((target) => lacks.includes(target)) };
  });
}
