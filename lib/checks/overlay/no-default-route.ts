import { type Check, reachOf } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { isLater } from '@/lib/evidence/order';
import { cniProfile } from '@/lib/knowledge/cnis';
import { contains, familyOf } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { routesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';
import { faultsOnHosts } from './hosts';
import { complaintOn } from '@/lib/topology/standing';
import { carriesPods } from '@/lib/topology/membership';

const EVERYWHERE = ['0.0.0.0/0', '0.0.0.0/1'];

/** An address in the service range. */
const serviceAddress = ({ ranges, install }: Topology): string =>
  (ranges.services[0]?.cidr ?? install.profile.ranges?.services)?.split('/')[0] ?? '10.96.0.1';

/** The host's routing table, when it is whole and leaves Services unreachable. */
function lackingTable(machine: Machine, topology: Topology) {
  const { network } = topology;
  const routes = routesOn(machine.facts);
  const service = serviceAddress(topology);
  // A table without the host's own network was trimmed by hand.
  const isComplete = routes.some(({ via, device }) => !via && device && !isVirtualDevice(device));
  // IPVS makes Service addresses local, and eBPF can translate them before any route is looked up.
  const needsNoRoute =
    !!cniProfile(network.cni).ebpf || machine.facts.on('link').some(({ name }) => name === 'kube-ipvs0');
  const isRouted = routes.some(
    ({ to }) =>
      contains(to, service) || (to === '::/0' && machine.addresses.every((ip) => familyOf(ip) === 6)),
  );
  if (!isComplete || needsNoRoute || isRouted || familyOf(service) === 6) return undefined;
  return carriesPods(machine) ? machine.facts.whole('route', '4') : undefined;
}

function missingOn(machine: Machine, topology: Topology) {
  const told = complaintOn(machine, 'default-route-missing');
  const unroutable = complaintOn(machine, 'api-unroutable');
  const routes = routesOn(machine.facts);
  const hasDefault = routes.some(
    ({ to, origin }) => EVERYWHERE.includes(to) && !(told && isLater(told.origin, origin)),
  );
  if (hasDefault) return undefined;
  const stillUnroutable = unroutable && !routes.some(({ to }) => contains(to, unroutable.subject ?? ''));
  const said = told ?? (stillUnroutable ? unroutable : undefined);
  const table = said ? machine.facts.whole('route', '4') : lackingTable(machine, topology);
  const quotes = [
    ...(said ? [quoteEvent(said)] : []),
    ...(table ? [quoteHost(table, 'The routing table has no default route.')] : []),
  ];
  return quotes.length > 0 ? { quotes, certain: !!(told ?? table) } : undefined;
}

export const noDefaultRoute: Check = {
  id: 'no-default-route',
  family: 'overlay',
  title: 'No default route',
  explanation:
    "flannel, k3s and kubeadm choose the node's interface by its default route, and stop without one. The kernel also needs some route to a Service's address before kube-proxy's rules can rewrite it. So even an air-gapped node needs a default route, though it need not lead anywhere.",
  proof:
    'A program finds no default route, or a whole routing table has neither one nor a route to the service range.',
  quietOn: ['A filtered listing', "A pod's own table", 'A route for the service range'],
  remedy: 'Add a default route.',
  breaks: ['kubelet', 'cni-agent-start', 'underlay'],
  run(topology) {
    const hosts = faultsOnHosts(topology, missingOn);
    if (!isNonEmpty(hosts))
      return unlessUnseen(
        [],
        describedHosts(topology).some(({ facts }) => facts.whole('route', '4')),
      );
    const on = hosts[0].name;
    return [
      {
        severity: 'error',
        nodes: hosts,
        affects: reachOf(hosts),
        title: `${who(hosts)} ${agree(hosts, 'has', 'have')} no default route`,
        effect:
          'Programs there cannot choose an interface, and get "network is unreachable" for Services. That includes the API, so the CNI cannot start.',
        settle: hosts.some(({ certain }) => certain)
          ? undefined
          : { text: 'See whether there is a default route.', on, command: 'ip route' },
        evidence: hosts.flatMap(({ quotes }) => quotes),
        fix: {
          steps: onEach(hosts, ({ name }) => [
            {
              text: "Add one through the nodes' network. Where that has no gateway, any unused address on it will do.",
              on: name,
              command: 'sudo ip route add default via GATEWAY',
            },
            { text: "Put it in the host's network settings too, or it is gone after a reboot.", on: name },
          ]),
          confirm: {
            text: 'The kernel finds a route to Services.',
            on,
            command: sh`ip route get ${serviceAddress(topology)}`,
          },
        },
      },
    ];
  },
};
