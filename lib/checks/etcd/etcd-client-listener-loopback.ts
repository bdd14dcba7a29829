import type { Check, Problem } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { isLoopback } from '@/lib/net/scope';
import { urlAt } from '@/lib/topology/etcd/access';
import { endpointsIn } from '@/lib/topology/etcd/endpoints';
import { etcdEvents } from '@/lib/topology/etcd/log';
import { storageUrls } from '@/lib/topology/etcd/roster';
import { etcdSetting, remoteHosts, urlsIn } from '@/lib/topology/etcd/settings';
import { eventsOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { quoteSetting } from '@/lib/topology/etcd/members';
import { conclude } from '@/lib/checks/etcd-check';
import { ETCD_COMMAND_LINE } from '@/lib/fixes/etcd/commands';
import { serviceOn, serviceStep } from '@/lib/fixes/etcd/installation';

/** A client's attempt to reach etcd at an address other than loopback. */
interface Call {
  host: string;
  quote: Quote;
}

interface Unreachable {
  name: string;
  urls: string[];
  call: Call;
  certain: boolean;
  quote: Quote;
}

/** Where etcd takes clients. Its open ports count before its settings, which may have changed since it started. */
function listenersOn({ facts }: Topology, host: string): { urls: string[]; quote: Quote } | undefined {
  const setting = etcdSetting(facts, host, 'listen-client-urls');
  const set = setting && {
    urls: urlsIn(setting.value),
    quote: quoteSetting(host, 'listen-client-urls', setting),
  };
  const ports = facts
    .host(host)
    .on('listener')
    .filter(({ port, program = 'etcd' }) => port === 2379 && program === 'etcd');
  if (isNonEmpty(ports)) {
    const urls = ports.map(({ address }) =>
      urlAt(set?.urls[0]?.split(':')[0] ?? 'http', address ?? '0.0.0.0', 2379),
    );
    const agrees =
      ports.every(({ address }) => address && isLoopback(address)) ===
      (remoteHosts(set?.urls ?? []).length === 0);
    return set && agrees
      ? set
      : {
          urls,
          quote: quoteHost(
            ports[0].origin,
            `etcd listens on ${ports.map(({ address }) => address ?? 'every address').join()}, port 2379`,
          ),
        };
  }
  const logged = eventsOn(facts.host(host), 'etcd-listens-for-clients');
  return (
    set ??
    (logged[0] && { urls: logged.map(({ subject }) => `http://${subject}`), quote: quoteEvent(logged[0]) })
  );
}

function callsIn({ facts }: Topology): Call[] {
  const callsTo = (urls: string[], quote: Quote) => remoteHosts(urls).map((host) => ({ host, quote }));
  const clients = facts
    .all('setting')
    .filter(({ name }) => name === 'etcd-servers' || name === 'etcd-endpoints');
  const refused = endpointsIn(facts).filter(({ failure, local }) => failure?.code === 'refused' && !local);
  return [
    ...etcdEvents(facts, 'etcd-client-refused').flatMap((event) =>
      callsTo([event.subject ?? ''], quoteEvent(event)),
    ),
    ...refused.flatMap(({ endpoint, origin, failure }) =>
      callsTo([endpoint], quoteHost(origin, failure?.message ?? '')),
    ),
    ...clients.flatMap(({ name, value, origin }) =>
      callsTo(urlsIn(value), quoteHost(origin, `${name}: ${value}`)),
    ),
    ...storageUrls(facts).flatMap(({ url, origin }) =>
      callsTo([url], quoteHost(origin, `The API server uses ${url}`, url)),
    ),
  ];
}

/** With no client in sight, a member that runs no API server and advertises an address is meant to be called there. */
function advertisedBy({ facts }: Topology, machine: Machine): Call | undefined {
  const advertised = etcdSetting(facts, machine.name, 'advertise-client-urls');
  const [host] = remoteHosts(urlsIn(advertised?.value));
  if (!advertised || !host || isMaster(machine) || storageUrls(facts).length > 0) return undefined;
  return { host, quote: quoteSetting(machine.name, 'advertise-client-urls', advertised) };
}

function unreachableOn(topology: Topology, machine: Machine, calls: Call[]): Unreachable[] {
  const { machines } = topology;
  const listeners = listenersOn(topology, machine.name);
  if (!listeners || remoteHosts(listeners.urls).length > 0) return [];
  const toIt = calls.find(({ host }) => machines.find(host) === machine);
  // While its own address is unknown, it may be any that no described host has.
  const toUnknown = calls.find(({ host }) => machine.addresses.length === 0 && !machines.find(host)?.host);
  const call = toIt ?? toUnknown ?? advertisedBy(topology, machine);
  return call ? [{ ...listeners, name: machine.name, call, certain: call === toIt }] : [];
}

function problemOf(topology: Topology, members: NonEmpty<Unreachable>): Problem {
  const [first] = members;
  const wanted = ({ urls: [url = ''], call }: Unreachable) => {
    const { protocol = 'http:', port = '2379' } = URL.parse(url) ?? {};
    return urlAt(protocol.slice(0, -1), call.host, port);
  };
  const listen = (member: Unreachable) => {
    const { settings } = serviceOn(topology, member.name);
    const text = `In ${settings}, add ${wanted(member)} to listen-client-urls, and advertise it in advertise-client-urls. Then restart it.`;
    return [serviceStep(topology, member.name, 'restart', text)];
  };
  const probe = {
    text: `See whether ${first.call.host} is this host, and who listens there.`,
    on: first.name,
    command: "ip -br addr && sudo ss -ltnp | grep ':2379'",
  };
  return {
    severity: 'error',
    nodes: members,
    affects: 'all',
    title: `etcd on ${who(members, 'member')} listens on loopback only`,
    effect: `It looks healthy from its own host, but refuses every client that calls it at ${first.call.host}.`,
    settle: members.some(({ certain }) => certain) ? undefined : probe,
    compared: members.flatMap((member) => [
      { label: `${member.name} listens on`, value: member.urls.join(), wrong: true },
      { label: 'Clients call', value: wanted(member) },
    ]),
    evidence: members.flatMap(({ quote, call }) => [quote, call.quote]),
    fix: {
      steps: onEach(members, listen),
      warning:
        'Whoever can reach that address can then read every Secret, unless etcd demands client certificates or a firewall guards it.',
      confirm: {
        text: "From a client's host, it should no longer be refused.",
        command: sh`curl -k ${`${wanted(first)}/version`}`,
      },
    },
  };
}

export const etcdClientListenerLoopback: Check = {
  id: 'etcd-client-listener-loopback',
  family: 'etcd',
  title: 'etcd listens on loopback only',
  explanation:
    "etcd and its OS packages listen on localhost unless told otherwise. An API server or a flanneld that calls the host's own address is then refused, while etcdctl on that host finds nothing wrong.",
  proof: 'All of its client listeners are on loopback, and a client calls it at another address.',
  quietOn: ['A stacked API server, which calls it on loopback'],
  remedy: "Add the node's address to listen-client-urls.",
  breaks: ['etcd-member'],
  run(topology) {
    const calls = callsIn(topology);
    const { all } = topology.machines;
    const hosts = all.filter(({ host, roles }) => host ?? roles.has('etcd'));
    const members = hosts.flatMap((machine) => unreachableOn(topology, machine, calls));
    const problems = isNonEmpty(members) ? [problemOf(topology, members)] : [];
    return conclude(
      topology,
      problems,
      hosts.some(({ name }) => listenersOn(topology, name)),
      ETCD_COMMAND_LINE,
    );
  },
};
