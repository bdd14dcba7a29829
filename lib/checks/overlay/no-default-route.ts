import { reachOf } from '@/lib/checks/check';
import { machineCheck, type Fault } from '@/lib/checks/machine-check';
import { onEach } from '@/lib/fixes/services';
import { cniProfile } from '@/lib/knowledge/cnis';
import { contains, familyOf } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { outdates, routesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { carriesPods } from '@/lib/topology/membership';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { complaintOn } from '@/lib/topology/standing';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';

const EVERYWHERE = ['0.0.0.0/0', '0.0.0.0/1'];

/** An address in the service range. */
const serviceAddress = ({ ranges, install }: ClusterView): string =>
  (ranges.services[0]?.cidr ?? install.profile.ranges?.services)?.split('/')[0] ?? '10.96.0.1';

/** The host's routing table, when it is whole and leaves Services unreachable. */
function lackingTable(machine: Machine, cluster: ClusterView) {
  const routes = routesOn(machine.facts);
  const service = serviceAddress(cluster);
  // A table without the host's own network was trimmed by hand.
  const isComplete = routes.some(({ via, device }) => !via && device && !isVirtualDevice(device));
  // IPVS makes Service addresses local, and eBPF can translate them before any route is looked up.
  const needsNoRoute =
    !!cniProfile(cluster.network.cni).ebpf ||
    machine.facts.on('link').some(({ name }) => name === 'kube-ipvs0');
  const isRouted = routes.some(
    ({ to }) =>
      contains(to, service) || (to === '::/0' && machine.addresses.every((ip) => familyOf(ip) === 6)),
  );
  if (!isComplete || needsNoRoute || isRouted || familyOf(service) === 6) return undefined;
  return carriesPods(machine) ? machine.facts.whole('route', '4') : undefined;
}

function look(machine: Machine, cluster: ClusterView): Fault | undefined {
  const told = complaintOn(machine, 'default-route-missing');
  const unroutable = complaintOn(machine, 'api-unroutable');
  const routes = routesOn(machine.facts);
  if (routes.some((route) => EVERYWHERE.includes(route.to) && !outdates(told, route))) return undefined;
  const stillUnroutable = unroutable && !routes.some(({ to }) => contains(to, unroutable.subject ?? ''));
  const said = told ?? (stillUnroutable ? unroutable : undefined);
  const table = said ? machine.facts.whole('route', '4') : lackingTable(machine, cluster);
  const quotes = [
    ...(said ? [quoteEvent(said)] : []),
    ...(table ? [quoteHost(table, 'The routing table has no default route.')] : []),
  ];
  return quotes.length > 0 ? { quotes, likely: !told && !table } : undefined;
}

export const noDefaultRoute = machineCheck({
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
  look,
  couldShow: ({ facts }) => facts.whole('route', '4'),
  describe(hosts, topology) {
    const on = hosts[0].name;
    return {
      affects: reachOf(hosts),
      title: `${who(hosts)} ${agree(hosts, 'has', 'have')} no default route`,
      effect:
        'Programs there cannot choose an interface, and get "network is unreachable" for Services. That includes the API, so the CNI cannot start.',
      settle: { text: 'See whether there is a default route.', on, command: 'ip route' },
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
    };
  },
});
