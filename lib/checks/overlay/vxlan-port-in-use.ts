import { reachOf } from '@/lib/checks/check';
import { machineCheck } from '@/lib/checks/machine-check';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOfDevice } from '@/lib/knowledge/cnis/devices';
import type { FixStep } from '@/lib/knowledge/fix';
import { linksOn, outdates } from '@/lib/topology/host-network';
import { vxlanPortOf } from '@/lib/topology/links/tunnels';
import type { Machine } from '@/lib/topology/machines';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { complaintOn } from '@/lib/topology/standing';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { isPresent, namesOf } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';

const LIST_DEVICES = 'ip -d link show type vxlan';

function look(machine: Machine, { network }: ClusterView) {
  const devices = linksOn(machine.facts).filter((link) => vxlanPortOf(link));
  const said = complaintOn(machine, 'vxlan-port-taken');
  // With two CNIs' devices on a host, only what is deployed tells the leftover from the one in use.
  const isWanted = (name: string) =>
    backendOfDevice(name, network.agents.length > 0 ? cniProfile(network.cni) : undefined);
  const own = devices.find(({ name, up }) =>
    said?.subject ? name === said.subject : up === false && isWanted(name),
  );
  const cameUp = said && own?.up && !outdates(said, own);
  const port = vxlanPortOf(own ?? { name: said?.subject ?? '' });
  const holder = devices.find(
    (link) => link !== own && link.up !== false && (port === undefined || vxlanPortOf(link) === port),
  );
  if (cameUp || !(said ?? (own && holder))) return undefined;
  const quotes = [own, holder].filter(isPresent).map((link) => {
    const text = `${link.name} is ${link.up === false ? 'down' : 'up'}, on UDP port ${vxlanPortOf(link)}`;
    return quoteHost(link.origin, text, link.name);
  });
  return {
    device: own?.name,
    holder,
    port,
    likely: !said,
    quotes: said ? [quoteEvent(said), ...quotes] : quotes,
  };
}

function freePort(on: string, holder: string | undefined): FixStep {
  return holder
    ? {
        text: `Delete ${holder}, if nothing needs it any more.`,
        on,
        command: sh`sudo ip link delete ${holder}`,
      }
    : {
        text: 'Find the other device on that port, and remove it with "ip link delete".',
        on,
        command: LIST_DEVICES,
      };
}

export const vxlanPortInUse = machineCheck({
  id: 'vxlan-port-in-use',
  family: 'overlay',
  title: 'Another device holds the VXLAN port',
  explanation:
    'flannel and Cilium both use UDP 8472, and removing a CNI leaves its device on every host until the next boot. The kernel does not bring up a second VXLAN device of another kind on that port.',
  proof:
    'The agent gets "address already in use" for its device, or that device is down while another is up on its port.',
  quietOn: ['Devices on different ports', 'A leftover device that is down'],
  remedy: 'Delete the leftover device.',
  breaks: ['registration', 'cni-agent-start', 'encapsulation'],
  look,
  couldShow: ({ facts }) => facts.on('link').length > 0,
  describe(hosts, topology) {
    const [{ name, device = 'DEVICE', holder, port }] = hosts;
    const show = { text: "The CNI's device is UP, and alone on its port.", on: name, command: LIST_DEVICES };
    return {
      affects: reachOf(hosts),
      title: `${holder?.name ?? 'Another device'} holds the overlay's VXLAN port${port ? ` ${port}` : ''} on ${who(hosts)}`,
      effect: "The CNI's own tunnel device cannot come up, so its agent fails and pods there get no network.",
      settle: {
        text: 'Bring it up as the CNI does, and see whether the kernel refuses.',
        on: name,
        command: sh`sudo ip link set ${device} up`,
      },
      fix: {
        steps: onEach(hosts, (host) => [
          freePort(host.name, host.holder?.name),
          restartAgent(host.machine, topology),
        ]),
        warning:
          'Whatever still uses that device loses its network, and a CNI that is still deployed makes it again. To keep both, give one of them another port on every node.',
        confirm: show,
      },
      links: [{ nodes: namesOf(hosts), peers: 'all', state: 'broken', reason: 'VXLAN port taken' }],
    };
  },
});
