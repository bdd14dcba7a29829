/** Addresses at which a member is called, and that its certificate lacks. */
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { endpointsIn, isAdvertised, type Endpoint, quoteFailure } from './endpoints';
import { etcdEvents, peerTroubles, speakerOf, type LogEvent } from './log';
import { storageUrls } from './roster';
import { declaredName, etcdSetting, hostsOf, remoteHosts } from './settings';
import type { EtcdMemberView } from './view';
import { isSince } from '@/lib/evidence/order';
import type { Topology } from '@/lib/topology/topology';
import { memberWithId, hasAnswered } from './members';

export interface Gap {
  machine?: string;
  host: string;
  side: 'server' | 'peer';
  /** Those that the certificate does hold. */
  names?: string[];
  certain: boolean;
  quote: Quote;
}

const urlsInUse = ({ facts, etcd }: Topology): string[] => [
  ...etcd.members
    .filter(({ id, peerUrls, endpoint }) => id ?? (peerUrls.length > 0 || !endpoint))
    .flatMap(({ clientUrls }) => clientUrls),
  ...storageUrls(facts).map(({ url }) => url),
];

function machineAt({ facts, machines }: Topology, host: string): string | undefined {
  return machines.find(host, declaredName(facts, [host]) ?? host)?.name;
}

function fromEndpoint(topology: Topology, dialled: Endpoint): Gap[] {
  const { endpoint, failure, local } = dialled;
  if (failure?.code !== 'name-not-in-certificate' || local) return [];
  const host = hostOf(endpoint) ?? endpoint;
  const inUse = urlsInUse(topology);
  const certain = isAdvertised(dialled, inUse);
  // A name that only one caller uses is a mistake in that caller's settings.
  if (!certain && (inUse.length > 0 || isLoopbackHost(host))) return [];
  const machine =
    topology.etcd.members.find((each) => each.endpoint === endpoint)?.machine ?? machineAt(topology, host);
  const quote = quoteFailure(dialled, host);
  return [{ machine, host, side: 'server', names: failure.certificateNames, certain, quote }];
}

function fromPeer(topology: Topology, event: LogEvent): Gap {
  const { peer, wanted: host = '' } = event.values ?? {};
  const machine = memberWithId(topology, peer)?.machine ?? machineAt(topology, host);
  return { machine, host, side: 'peer', certain: true, quote: quoteEvent(event) };
}

const isUnlikeAnApiServers = (names = '') =>
  /localhost|127\.0\.0\.1/.test(names) && !/kubernetes|\b10\.\d+\.0\.1\b/.test(names);

/** Go's wording is the same for every server, so the port or the client's library must show that it is etcd. */
function fromClient(topology: Topology, event: LogEvent): Gap[] {
  const { wanted: host = '', names, endpoint = '', grpc, client } = event.values ?? {};
  const isEtcd = /:(2379|2380|4001)$/.test(endpoint) || (!endpoint && (grpc ?? isUnlikeAnApiServers(names)));
  if (client || !isEtcd) return [];
  const inUse = hostsOf(urlsInUse(topology));
  // An API server names the address that it dials, whereas etcdctl, which a person may have misdirected, does not.
  const certain = inUse.includes(host) || (endpoint !== '' && grpc !== undefined);
  if (!certain && (inUse.length > 0 || isLoopbackHost(host))) return [];
  const machine = isLoopbackHost(host) ? speakerOf(event) : machineAt(topology, host);
  const side = endpoint.endsWith(':2380') ? 'peer' : 'server';
  return [{ machine, host, side, names: names?.split(', '), certain, quote: quoteEvent(event) }];
}

const covers = (names: string[], host: string) =>
  names.some((name) => [host, host.replace(/^[^.]+/, '*')].includes(name.toLowerCase()));

function certificateFor({ facts }: Topology, machine: string, side: Gap['side']) {
  const file = etcdSetting(facts, machine, side === 'peer' ? 'peer-cert-file' : 'cert-file')?.value;
  const usual = new RegExp(
    String.raw`etcd/(?:.*/)?(?:${side}(?:-server)?(?:-client)?|member-[^/]+)\.(?:crt|pem)$`,
  );
  return facts
    .host(machine)
    .on('certificate')
    .find(({ name }) => (file ? name === file : usual.test(name)));
}

function fromFiles(topology: Topology, { machine, clientUrls, peerUrls }: EtcdMemberView): Gap[] {
  return (['server', 'peer'] as const).flatMap((side) => {
    const { names, name, origin } = certificateFor(topology, machine, side) ?? {};
    if (!names || !origin) return [];
    const secured = (side === 'peer' ? peerUrls : clientUrls).filter((url) => url.startsWith('https:'));
    const quote = quoteHost(origin, `${name} is for ${names.join(', ')}`);
    return remoteHosts(secured)
      .filter((host) => !covers(names, host))
      .map((host) => ({ machine, host, side, names, certain: true, quote }));
  });
}

export function certificateGaps(topology: Topology): Gap[] {
  const { facts, etcd } = topology;
  const logged = [
    ...etcdEvents(facts, 'x509-name-missing').flatMap((event) => fromClient(topology, event)),
    ...[...peerTroubles(facts, 'etcd-peer-misnamed'), ...etcdEvents(facts, 'etcd-caller-misnamed')].map(
      (event) => fromPeer(topology, event),
    ),
  ];
  const hasAnsweredSince = ({ machine, quote }: Gap) =>
    etcd.members.some(
      (member) => member.machine === machine && hasAnswered(member) && isSince(member.origin, quote.origin),
    );
  return [
    ...etcd.members.flatMap((member) => fromFiles(topology, member)),
    ...logged.filter((gap) => !hasAnsweredSince(gap)),
    ...endpointsIn(facts).flatMap((endpoint) => fromEndpoint(topology, endpoint)),
  ];
}
