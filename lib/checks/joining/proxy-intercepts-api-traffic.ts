import type { Check, Problem } from '@/lib/checks/check';
import { onEach } from '@/lib/checks/fixes/services';
import { describedHosts, unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent, quoteHost } from '@/lib/checks/quote';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Known } from '@/lib/evidence/known';
import { canonicalCidr } from '@/lib/net/range';
import { eventsOn, isLater } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isPresent, unique, type NonEmpty } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { isReady } from './attempts';
import { bypassesProxy } from './no-proxy';
import { clusterTargets, hostIn, proxiesOn, type ProxyScope, type Targets } from './proxies';
import { exempt } from './proxy-fix';

interface Proxied {
  name: string;
  scopes: ProxyScope[];
  events: Known<'event'>[];
  lacks: string[];
  breaks: boolean;
}

const targetOf = ({ subject = '' }: Known<'event'>) => canonicalCidr(subject) ?? hostIn(subject);
const isAboutRange = ({ subject = '' }: Known<'event'>) => canonicalCidr(subject) !== undefined;
/** Only the API server dials a kubelet, so such an error is no fault of the host that showed it. */
const isToKubelet = ({ subject = '' }: Known<'event'>) => subject.endsWith(':10250');

/** Messages that no later success, and no later NO_PROXY, has ended. */
function openMessages(name: string, scopes: ProxyScope[], { facts }: Topology): Known<'event'>[] {
  const successes = eventsOn(facts, name, 'join-completed', 'kubeadm-initialised', 'rancher-up');
  const exports = facts.on(name, 'setting').filter((setting) => setting.name === 'no-proxy' && !setting.file);
  const lastRun = facts.on(name, 'kubeadmRun').at(-1);
  return eventsOn(facts, name, 'proxy-refused', 'kubeadm-proxy-warning').filter((event) => {
    const isAfter = ({ origin }: Pick<Known<'event'>, 'origin'>) => isLater(origin, event.origin);
    const isExempted = exports.some(
      (setting) => isAfter(setting) && bypassesProxy(setting.value, targetOf(event) ?? ''),
    );
    const wasRetried = lastRun && isAfter(lastRun) && (isExempted || scopes.length === 0);
    const hasWorked =
      successes.some(isAfter) &&
      !(isAboutRange(event) && successes.some(({ type }) => type === 'kubeadm-initialised'));
    return !wasRetried && !hasWorked && !isToKubelet(event);
  });
}

function proxiedOn(machine: Machine, cluster: Targets, topology: Topology): Proxied[] {
  const { facts } = topology;
  const { name } = machine;
  const all = proxiesOn(machine, cluster, topology);
  const events = openMessages(name, all, topology);
  const isRefused = events.some(({ type }) => type === 'proxy-refused');
  const wasAnswered = eventsOn(
    facts,
    name,
    'join-discovered',
    'join-token-unsigned',
    'join-hash-unpinned',
    'join-completed',
    'kubeadm-initialised',
  );
  const works = isReady(machine) || wasAnswered.length > 0;
  const scopes = all.filter(({ lacks }) => lacks.length > 0);
  if (scopes.length === 0 && events.length === 0) return [];
  const losesApi = scopes.some((scope) => scope.losesApi) || events.some((event) => !isAboutRange(event));
  const lacks = unique([
    ...events.map(targetOf).filter(isPresent),
    ...scopes.flatMap((scope) => scope.lacks),
  ]);
  return [{ name, scopes, events, lacks, breaks: isRefused || (losesApi && !works) }];
}

/** `kubectl logs` and `exec` fail when the API server sends its calls to kubelets through a proxy. */
function withKubeletCalls(proxied: Proxied[], { facts, machines }: Topology): Proxied[] {
  const events = facts.all('event').filter((event) => event.type === 'proxy-refused' && isToKubelet(event));
  if (events.length === 0) return proxied;
  const lacks = unique(events.map(targetOf).filter(isPresent));
  const configured = facts
    .all('setting')
    .filter(({ name }) => name === 'https-proxy')
    .map(({ origin }) => origin.host);
  const masters = machines.all.filter(({ roles }) => roles.has('control-plane')).map(({ name }) => name);
  const suspects =
    [configured.filter(isPresent), masters, [UNNAMED_HOST]].find(({ length }) => length > 0) ?? [];
  const known = new Map(proxied.map((host) => [host.name, host]));
  for (const name of suspects)
    known.set(name, { name, scopes: known.get(name)?.scopes ?? [], events, lacks, breaks: true });
  return [...known.values()];
}

function describe(hosts: NonEmpty<Proxied>, cluster: Targets): Problem {
  const [{ breaks, name }] = hosts;
  const lacks = unique(hosts.flatMap((host) => host.lacks));
  const scopes = hosts.flatMap((host) => host.scopes);
  const isProved = hosts.every(({ events }) => events.length > 0) || scopes.every(({ noProxy }) => noProxy);
  const show = {
    on: name,
    command:
      'env | grep -i _proxy; sudo grep -ri _proxy /etc/environment /etc/systemd/system /etc/kubernetes/manifests',
  };
  return {
    severity: breaks ? 'error' : 'warning',
    nodes: hosts,
    affects: breaks ? hosts : [],
    title: `An HTTP proxy takes the cluster's own traffic on ${who(hosts, 'host')}: NO_PROXY lacks ${list(lacks, 3) || 'the API server'}`,
    effect: breaks
      ? 'Calls to the cluster go to the proxy, which refuses them or cannot reach it. Joins, kubelets and kubectl then fail with Forbidden, Service Unavailable or a timeout.'
      : "Calls to those addresses work only as long as the proxy passes them on. kubeadm copies the shell's variables to the API server, which then cannot reach webhooks or kubelets.",
    settle: isProved ? undefined : { text: 'See whether a NO_PROXY is set elsewhere.', ...show },
    compared: scopes.map(({ unit, noProxy, proxy }) => ({
      label: `NO_PROXY of ${unit ?? 'the shell'} on ${proxy.origin.host}`,
      value: noProxy?.value || 'not set',
      wrong: true,
    })),
    evidence: [
      ...unique(hosts.flatMap(({ events }) => events)).map(quoteEvent),
      ...scopes.map(({ proxy }) => quoteHost(proxy.origin, `HTTPS_PROXY=${proxy.value}`, proxy.value)),
    ],
    fix: {
      steps: onEach(hosts, (host) => {
        const targets = [...host.lacks, ...cluster.api, ...cluster.ranges];
        if (host.scopes.length > 0) return host.scopes.flatMap((scope) => exempt(host.name, scope, targets));
        const find = {
          text: 'Find where the proxy is set. Each of those places needs the NO_PROXY below.',
          ...show,
        };
        return [find, ...exempt(host.name, undefined, targets)];
      }),
      confirm: {
        text: 'Every NO_PROXY holds those addresses, as ranges or in full: "10.*" is no wildcard.',
        ...show,
      },
    },
  };
}

export const proxyInterceptsApiTraffic: Check = {
  id: 'proxy-intercepts-api-traffic',
  family: 'joining',
  title: "A proxy takes the cluster's own traffic",
  explanation:
    'kubeadm, kubectl, the kubelet and the API server all obey HTTPS_PROXY. A proxy that was set for pulling images then gets their calls to each other too, unless NO_PROXY names the nodes and the pod and service ranges.',
  proof:
    "kubeadm warns that a connection uses a proxy, a proxy refuses a call to the cluster, or a host has HTTPS_PROXY and its NO_PROXY lacks the cluster's addresses.",
  quietOn: ['A NO_PROXY that covers the cluster', 'A proxy that only pulls images', 'HTTP_PROXY alone'],
  remedy: 'Add the nodes, the API endpoint and the pod and service ranges to NO_PROXY.',
  run(topology) {
    const hosts = describedHosts(topology);
    const cluster = clusterTargets(topology);
    const proxied = withKubeletCalls(
      hosts.flatMap((machine) => proxiedOn(machine, cluster, topology)),
      topology,
    );
    return unlessUnseen(
      [...groupBy(proxied, ({ breaks }) => breaks).values()].map((alike) => describe(alike, cluster)),
      hosts.some(({ name }) => topology.facts.wholeOn(name, 'process')) ||
        topology.facts.all('setting').some(({ area }) => area === 'proxy'),
    );
  },
};
