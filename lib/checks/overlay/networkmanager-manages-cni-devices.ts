import { machineCheck } from '@/lib/checks/machine-check';
import { chain } from '@/lib/fixes/commands';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { CNIS } from '@/lib/knowledge/cnis';
import { deviceMatcher } from '@/lib/knowledge/cnis/devices';
import { eventsOn } from '@/lib/topology/host';
import { outdates } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { namesOf, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';

/** Other CNIs may leave their devices to NetworkManager by intent. */
const TUNNELLING = CNIS.filter(({ backends }) => backends);
const UNMANAGED = `unmanaged-devices=${TUNNELLING.flatMap(({ devices = [] }) => devices.map((glob) => `interface-name:${glob}`)).join(';')}`;
const OF_CNI = deviceMatcher(TUNNELLING);
const FILE = '/etc/NetworkManager/conf.d/cni.conf';

const isOfCni = (device = '') => OF_CNI.test(device);

function heldOn({ facts }: Machine) {
  const listed = facts.on('link').filter(({ name, networkManager }) => networkManager && isOfCni(name));
  const isLeftAlone = (state = '') => ['unmanaged', 'external'].includes(state);
  const held = listed.filter(({ networkManager }) => !isLeftAlone(networkManager));
  const logged = eventsOn(facts, 'networkmanager-took-device').filter(
    (event) => isOfCni(event.subject) && (held.length > 0 || listed.every((link) => outdates(event, link))),
  );
  const devices = unique([
    ...held.map(({ name }) => name),
    ...logged.flatMap(({ subject }) => subject ?? []),
  ]);
  if (devices.length === 0) return undefined;
  return {
    devices,
    // It has run DHCP on one, or reconfigured it.
    interferes: logged.length > 0 || held.some(({ networkManager }) => networkManager === 'connecting'),
    quotes: [
      ...held.map(({ origin, name, networkManager }) =>
        quoteHost(origin, `${name}: ${networkManager}`, networkManager),
      ),
      ...logged.map(quoteEvent),
    ],
  };
}

export const networkManagerManagesCniDevices = machineCheck({
  id: 'networkmanager-manages-cni-devices',
  family: 'overlay',
  title: "NetworkManager holds the CNI's devices",
  explanation:
    "NetworkManager takes charge of new devices unless told otherwise. It then runs DHCP on them, or clears their addresses and routes when it restarts. The CNI's pods stay Running while the node drops off the pod network.",
  proof: "nmcli lists a CNI's device as managed, or NetworkManager's log shows it configuring one.",
  quietOn: ['unmanaged', '"connected (externally)", which NetworkManager only watches'],
  remedy: 'List the devices as unmanaged.',
  breaks: ['cni-agent-ready', 'route', 'encapsulation'],
  look: heldOn,
  couldShow: ({ facts }) => facts.on('link').some(({ networkManager }) => networkManager),
  needs: null,
  describe(hosts, topology) {
    return {
      severity: hosts.some(({ interferes }) => interferes) ? 'error' : 'warning',
      title: `NetworkManager manages ${list(unique(hosts.flatMap(({ devices }) => devices)), 3)} on ${who(hosts)}`,
      effect:
        'It can clear their addresses and routes at any time, which cuts pods there off without an error from the CNI.',
      fix: {
        steps: onEach(hosts, ({ name, machine }) => [
          {
            text: 'Tell NetworkManager to leave them alone.',
            on: name,
            command: chain(
              sh`printf '%s\\n' '[keyfile]' ${UNMANAGED} | sudo tee ${FILE}`,
              'sudo systemctl reload NetworkManager',
            ),
          },
          restartAgent(machine, topology),
        ]),
        warning: 'If another file sets unmanaged-devices, merge the two lists: only the last one counts.',
        confirm: {
          text: "The CNI's devices are unmanaged.",
          on: hosts[0].name,
          command: 'nmcli device status',
        },
      },
      links: [
        { nodes: namesOf(hosts), peers: 'all', state: 'unknown', reason: 'devices held by NetworkManager' },
      ],
    };
  },
});
