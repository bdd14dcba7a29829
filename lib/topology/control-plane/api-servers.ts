/** Where the API servers are, as far as partial evidence shows. */
import { type HostFacts, oncePerHost } from '@/lib/evidence/host-facts';
import type { CertificateFact } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { urlsIn } from '@/lib/topology/etcd/settings';
import { eventsOn, physicalLinks, runs, settingOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { unique, only } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

const SERVES_API = /^(?:kube-apiserver|hyperkube|k3s(?:-server)?)$/;

export const apiListenersOn = (facts: HostFacts) =>
  facts.on('listener').filter(({ program = '', port }) => SERVES_API.test(program) && /443$/.test(`${port}`));

const isOwnApiCertificate = ({ name, servedAt }: CertificateFact) =>
  servedAt ? isLoopbackHost(hostOf(servedAt) ?? '') : /(?:^|[/-])apiserver(?:\.crt)?$/.test(name);

export const showsControlPlane = oncePerHost((facts: HostFacts): boolean => {
  return (
    apiListenersOn(facts).length > 0 ||
    facts.on('setting').some(({ area }) => area === 'kube-apiserver') ||
    facts.on('certificate').some(isOwnApiCertificate) ||
    facts.on('kubeadmRun').some(({ controlPlane }) => controlPlane) ||
    facts.on('service').some(({ unit, state }) => unit === 'kube-apiserver' && state !== 'absent') ||
    [...facts.on('logTail'), ...facts.on('container')].some(({ program }) =>
      /^kube-(?:apiserver|controller-manager|scheduler)$/.test(program),
    ) ||
    eventsOn(facts, 'api-address-chosen', 'api-port-taken', 'static-pod-restarting', 'manifest-unreadable')
      .length > 0
  );
});

/** A master, or a host that is being made one. */
export const actsAsMaster = (machine: Machine): boolean =>
  isMaster(machine) || (!!machine.host && showsControlPlane(machine.facts));

export const mastersOf = memoise(({ machines }: Topology): Machine[] => machines.all.filter(actsAsMaster));

/** Unnamed evidence may be of any of them. */
export const namedMastersOf = (topology: Topology): Machine[] =>
  mastersOf(topology).filter(({ name }) => name !== UNNAMED_HOST);

/** A master's evidence that names no host is that of the only master. */
export const masterBehind = (topology: Topology, machine: Machine): Machine =>
  (machine.name === UNNAMED_HOST && only(namedMastersOf(topology))) || machine;

/** A flag of the API server or of etcd on one machine, from its host or from its pod. */
export function flagOn({ facts, programs }: Machine, program: 'kube-apiserver' | 'etcd', name: string) {
  const pod = programs.find((each) => each.program === program && each.flags?.[name]);
  const value = pod?.flags?.[name];
  return settingOn(facts, program, name) ?? (pod && value ? { value, origin: pod.origin } : undefined);
}

/** Undefined when nothing shows it: it is then most likely the usual one. */
export const apiPortOn = (machine: Machine): number | undefined =>
  Number(flagOn(machine, 'kube-apiserver', 'secure-port')?.value) ||
  (apiListenersOn(machine.facts)[0]?.port ?? machine.apiPort);

/** With its second NICs and any VIP that it holds now. */
export const everyAddressOf = ({ facts, addresses }: Machine): string[] =>
  unique([
    ...addresses,
    ...physicalLinks(facts).flatMap((link) => link.addresses?.map(({ ip }) => ip) ?? []),
    ...(settingOn(facts, 'kube-apiserver', 'advertise-address')?.value.split(',') ?? []),
  ]);

/** The master that `from` reaches at an endpoint. None for a balancer, or when it could be any. */
export function masterAt(topology: Topology, endpoint: string, from?: Machine): Machine | undefined {
  const host = hostOf(endpoint) ?? '';
  const masters = mastersOf(topology);
  if (isLoopbackHost(host)) return masters.find((master) => master === from);
  const known = topology.machines.find(host);
  if (known) return masters.includes(known) || known.roles.size === 0 ? known : undefined;
  const owner = only(masters.filter((master) => everyAddressOf(master).includes(host)));
  const sole = only(masters);
  const mayBeSole = sole?.addresses.length === 0 && topology.facts.all('balancer').length === 0;
  return owner ?? (mayBeSole ? sole : undefined);
}

/** Whether the host's own state shows a running API server. */
export const servesApi = (facts: HostFacts): boolean =>
  runs(facts, 'kube-apiserver')?.is === true ||
  apiListenersOn(facts).length > 0 ||
  facts.on('container').some(({ program, running }) => program === 'kube-apiserver' && running);

export const isApiServed = (topology: Topology): boolean =>
  mastersOf(topology).some(({ facts }) => servesApi(facts));

/** The machines whose members an API server uses. Unless told otherwise, it uses the one beside it. */
export function storageOf(topology: Topology, server: Machine): (string | undefined)[] {
  const members = topology.etcd.members.map(({ machine }) => machine);
  const hosts = urlsIn(flagOn(server, 'kube-apiserver', 'etcd-servers')?.value).map(
    (url) => hostOf(url) ?? '',
  );
  if (hosts.length === 0) return members.includes(server.name) ? [server.name] : members;
  return hosts.map((host) => (isLoopbackHost(host) ? server : topology.machines.find(host))?.name);
}
