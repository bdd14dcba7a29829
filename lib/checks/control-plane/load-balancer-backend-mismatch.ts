import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import type { Compared } from '@/lib/checks/finding';
import { onEach } from '@/lib/fixes/services';
import type { Known } from '@/lib/evidence/known';
import { isApiPort } from '@/lib/knowledge/programs/patterns';
import { API_PORT, portOf, RKE2_PORT } from '@/lib/net/ports';
import { canonicalIp, likelySubnet } from '@/lib/net/range';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { eventsOn, physicalLinks } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { apiFailuresOf } from '@/lib/topology/control-plane/api-failures';
import { apiPortOn, everyAddressOf, namedMastersOf } from '@/lib/topology/control-plane/api-servers';
import { BALANCERS, editBalancer } from '@/lib/fixes/balancers';
import { apiBalancersOf, quoteBalancer } from '@/lib/topology/control-plane/balancers';

interface Backend {
  endpoint: string;
  host: string;
  machine?: Machine;
}

interface Mismatch {
  name: string;
  balancer: Known<'balancer'>;
  wrong: Compared[];
  missing: Machine[];
  /** The backends may be the masters' addresses on a network that the evidence does not show. */
  doubtful: boolean;
}

function backendsOf({ backends, origin }: Known<'balancer'>, topology: Topology): Backend[] {
  return backends.map((endpoint) => {
    const host = hostOf(endpoint) ?? endpoint;
    const machine =
      topology.machines.find(isLoopbackHost(host) ? (origin.host ?? '') : host) ??
      namedMastersOf(topology).find((master) => everyAddressOf(master).includes(host));
    return { endpoint, host, machine };
  });
}

/** An unknown name may be any master's, and an address in another subnet that of a NIC which is not shown. */
function mayStandFor({ host }: Backend, master: Machine, isAstray: boolean): boolean {
  const addresses = everyAddressOf(master).flatMap((address) => canonicalIp(address) ?? []);
  if (!canonicalIp(host) || addresses.length === 0) return true;
  const showsNics = physicalLinks(master.facts).some((link) => link.addresses);
  return !isAstray && !showsNics && !addresses.map(likelySubnet).includes(likelySubnet(host));
}

function faultOf({ endpoint, machine }: Backend, topology: Topology, isFailing: boolean): string | undefined {
  if (!machine) return undefined;
  if (!namedMastersOf(topology).includes(machine))
    return machine.roles.has('worker') ? `${machine.name} runs no API server` : undefined;
  const dialled = portOf(endpoint);
  const port = apiPortOn(machine) ?? (isFailing || !isApiPort(dialled) ? API_PORT : dialled);
  return dialled && dialled !== port && dialled !== RKE2_PORT
    ? `${machine.name} listens on ${port}`
    : undefined;
}

function mismatchOf(balancer: Known<'balancer'>, topology: Topology, apiFails: boolean): Mismatch[] {
  const name = balancer.origin.host ?? '';
  const isFailing = apiFails || eventsOn(topology.facts.host(name), 'balancer-backend-down').length > 0;
  const backends = backendsOf(balancer, topology);
  const unknown = backends.filter(({ machine }) => !machine);
  const contact = topology.facts.one('apiContact');
  const isAstray = isFailing || (unknown.length === backends.length && !contact);
  const isLeftOut = (master: Machine) =>
    !backends.some(({ machine }) => machine === master) &&
    !unknown.some((backend) => mayStandFor(backend, master, isAstray));
  const missing = balancer.partial || backends.length === 0 ? [] : namedMastersOf(topology).filter(isLeftOut);
  // While every master is served, a further address is that of one which has yet to join.
  const knowsAll = topology.facts.wholeListing('node') ?? topology.facts.one('apiServer');
  const areStale =
    missing.length > 0 && (knowsAll !== undefined || isFailing || unknown.length <= missing.length);
  const wrong = backends.flatMap((backend) => {
    const note = !backend.machine && areStale ? "no master's address" : faultOf(backend, topology, isFailing);
    return note ? { label: 'Backend', value: backend.endpoint, note, wrong: true } : [];
  });
  const doubtful = missing.some((master) =>
    unknown.some((backend) => mayStandFor(backend, master, isFailing)),
  );
  return wrong.length + missing.length > 0 ? [{ name, balancer, wrong, missing, doubtful }] : [];
}

function describe(group: NonEmpty<Mismatch>, topology: Topology): Problem {
  const [{ balancer, wrong, missing, doubtful }] = group;
  const masters = namedMastersOf(topology);
  const endpointOf = (master: Machine) =>
    `${master.addresses[0] ?? master.name}:${apiPortOn(master) ?? API_PORT}`;
  const isWrong = wrong.length > 0;
  const servers = masters.map(endpointOf).join(', ');
  const fault = isWrong
    ? `sends API requests to ${list(wrong.map(({ value }) => value))}, where no API server is`
    : `leaves out ${who(missing, 'master')}`;
  const share =
    wrong.length === balancer.backends.length
      ? 'Every request through it fails'
      : 'Requests that go there fail, unless a health check takes it out';
  return {
    severity: isWrong ? 'error' : 'warning',
    nodes: group,
    affects: isWrong ? 'all' : group,
    title: `${BALANCERS[balancer.program].title} on ${who(group, 'host')} ${fault}`,
    effect: isWrong
      ? `${share}. Kubelets and kubectl depend on it.`
      : 'When the masters that it does list are down, so is the API, though another master is well.',
    settle: doubtful
      ? {
          text: 'See whether the masters have those addresses on another interface.',
          on: missing[0]?.name,
          command: 'ip -br addr',
        }
      : undefined,
    compared: [
      ...wrong,
      ...masters.map((master) => ({
        label: master.name,
        value: endpointOf(master),
        note: missing.includes(master) ? 'not among the backends' : undefined,
      })),
    ],
    evidence: group.map((each) => quoteBalancer(each.balancer, wrong[0]?.value)),
    fix: {
      steps: onEach(group, ({ name, balancer: { program, name: section, origin } }) =>
        editBalancer(
          program,
          name,
          origin,
          `Give "${section}" a server for each master, and no other: ${servers}.`,
        ),
      ),
      confirm: {
        text: 'It answers "ok" through the balancer, time after time.',
        command: 'kubectl get --raw /readyz',
      },
    },
  };
}

export const loadBalancerBackendMismatch: Check = {
  id: 'load-balancer-backend-mismatch',
  family: 'control-plane',
  title: 'Load balancer backends are not the API servers',
  explanation:
    "Nothing keeps a balancer's list in step with the cluster. After a master is added, replaced or readdressed, the balancer goes on using the old list, and that often shows only when the last listed master goes down.",
  proof:
    'A backend is a worker, has the wrong port, or stands in the place of a master; a warning when a master is only left out.',
  quietOn: [
    'Names against addresses of one host',
    'Backends for masters that have yet to join',
    "An ingress's frontend",
  ],
  remedy: 'List each master, and nothing else.',
  breaks: ['api-path'],
  run(topology) {
    const balancers = apiBalancersOf(topology);
    if (balancers.length === 0) return NOT_APPLICABLE;
    if (namedMastersOf(topology).length === 0) return needs(GET.nodes);
    const apiFails = apiFailuresOf(topology).length > 0;
    const mismatches = balancers.flatMap((balancer) => mismatchOf(balancer, topology, apiFails));
    const alike = groupBy(mismatches, ({ balancer }) => balancer.backends.toSorted().join());
    return [...alike.values()].map((group) => describe(group, topology));
  },
};
