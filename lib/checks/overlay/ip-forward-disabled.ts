import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { persistSysctl, showSysctl } from '@/lib/fixes/hosts';
import { onEach } from '@/lib/fixes/services';
import { FORWARDING, outdates, quoteSysctl, sysctlOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { carriesPods } from '@/lib/topology/membership';
import { quoteEvent } from '@/lib/topology/quote';
import { complaintOn } from '@/lib/topology/standing';
import { isPresent, namesOf } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';

const KEY = 'net.ipv4.ip_forward';

/** In a key, the dot of a device's name is a slash. */
const POD_DEVICE_FORWARDING = /^net\.ipv4\.conf\.(?:cni0|flannel\/\w+|vxlan\/calico)\.forwarding$/;

const forwardingOn = ({ facts }: Machine) => sysctlOn(facts, ...FORWARDING[4]);

function disabledOn(machine: Machine): Fault | undefined {
  const setting = forwardingOn(machine);
  const complaint = complaintOn(machine, 'forwarding-off');
  const isOff = setting?.value === '0';
  if (setting?.running && !isOff && !outdates(complaint, setting)) return undefined;
  if (!complaint && !(isOff && carriesPods(machine))) return undefined;
  const quotes = [...(isOff ? [quoteSysctl(setting)] : []), ...(complaint ? [quoteEvent(complaint)] : [])];
  return { quotes, likely: !complaint && !setting?.running };
}

/** A device's own setting overrules the host's for what comes in by it. Its key is the fault's kind. */
function offOnDevice(machine: Machine): Fault | undefined {
  const setting = machine.facts
    .on('setting')
    .find(({ name, value, running }) => running && value === '0' && POD_DEVICE_FORWARDING.test(name));
  if (!setting || forwardingOn(machine)?.value !== '1') return undefined;
  return { kind: setting.name, quotes: [quoteSysctl(setting)] };
}

const describeDevice = (hosts: Group, key: string): Words => ({
  title: `IP forwarding is off for ${key.split('.')[3]?.replace('/', '.')} on ${who(hosts)}`,
  effect: 'Pods there cannot talk to pods on other nodes. The host itself still answers.',
  fix: {
    steps: onEach(hosts, ({ name }) => [
      { text: 'Turn it on.', on: name, command: sh`sudo sysctl -w ${`${key}=1`}` },
      {
        text: 'Look for what turns it off when the device is made, and remove any line that this prints.',
        on: name,
        command:
          "grep -RsiE '^[^#;]*forward(ing)?\\s*=\\s*(0|no|false)' /etc/sysctl.conf /etc/sysctl.d /etc/systemd/network",
      },
    ]),
    confirm: showSysctl(hosts[0].name, key),
  },
});

const describeHost = (hosts: Group): Words => ({
  title: `IP forwarding is off on ${who(hosts)}`,
  effect:
    'Pods there can reach neither other nodes nor the outside, and kubeadm refuses to set such a host up. The host itself still answers.',
  settle: showSysctl(hosts[0].name, KEY),
  compared: [
    ...hosts.map(({ name }) => ({ label: name, value: `${KEY} = 0`, wrong: true })),
    { label: 'expected', value: `${KEY} = 1` },
  ],
  fix: {
    steps: onEach(hosts, ({ name }) => [
      {
        text: 'Look for lines that turn it off at boot, and remove any that this prints.',
        on: name,
        command:
          "grep -RsE '^[^#;]*ipv4.(ip_forward|conf.all.forwarding)\\s*=\\s*0' /etc/sysctl.conf /etc/sysctl.d /usr/lib/sysctl.d",
      },
      persistSysctl(name, KEY, 'forwarding'),
    ]),
    confirm: showSysctl(hosts[0].name, KEY),
  },
});

export const ipForwardDisabled = machineCheck({
  id: 'ip-forward-disabled',
  family: 'overlay',
  title: 'IP forwarding is off',
  explanation:
    'A node is a router for its pods. With net.ipv4.ip_forward at 0 the kernel drops every packet that is not for the host itself. Docker and some CNIs turn it on when they start, so a hardening file that turns it off often strikes later, when sysctls are next reloaded.',
  proof:
    'net.ipv4.ip_forward is 0 on a node, forwarding is off for its tunnel or bridge, or kubeadm or Docker says so.',
  quietOn: ['0 inside a pod', 'A 0 that a later file overrides', 'Hosts that run no pods'],
  remedy: 'Set it to 1, and keep it there across boots.',
  breaks: ['preflight', 'cni-agent-ready', 'forwarding'],
  look: (machine) => [disabledOn(machine), offOnDevice(machine)].filter(isPresent),
  couldShow: forwardingOn,
  describe: (hosts) => ({
    ...(hosts[0].kind ? describeDevice(hosts, hosts[0].kind) : describeHost(hosts)),
    links: [{ nodes: namesOf(hosts), peers: 'all', state: 'broken', reason: 'not forwarded to pods' }],
  }),
});
