import type { Check, Problem } from '@/lib/checks/check';
import type { LinkEffect } from '@/lib/checks/finding';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { isLater } from '@/lib/evidence/order';
import type { FixStep } from '@/lib/knowledge/fix';
import { sysctlOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, namesOf } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { faultsOnHosts } from './hosts';
import { persistSysctl } from '@/lib/fixes/hosts';
import { complaintOn } from '@/lib/topology/standing';
import { carriesPods } from '@/lib/topology/membership';

const KEY = 'net.ipv4.ip_forward';

/** In a key, the dot of a device's name is a slash. */
const POD_DEVICE_FORWARDING = /^net\.ipv4\.conf\.(?:cni0|flannel\/\w+|vxlan\/calico)\.forwarding$/;

const showKey = (key: string, on: string): FixStep => ({
  text: 'It should print 1.',
  on,
  command: sh`sudo sysctl ${key}`,
});

const cutLinks = (hosts: { name: string }[]): LinkEffect[] => [
  { nodes: namesOf(hosts), peers: 'all', state: 'broken', reason: 'not forwarded to pods' },
];

const forwardingOn = ({ facts }: Machine) => sysctlOn(facts, KEY, 'net.ipv4.conf.all.forwarding');

function disabledOn(machine: Machine) {
  const setting = forwardingOn(machine);
  const complaint = complaintOn(machine, 'forwarding-off');
  const isOff = setting?.value === '0';
  if (setting?.running && !isOff && !(complaint && isLater(complaint.origin, setting.origin)))
    return undefined;
  if (!complaint && !(isOff && carriesPods(machine))) return undefined;
  const quotes = [
    ...(isOff ? [quoteHost(setting.origin, `${setting.name} = 0`, '0')] : []),
    ...(complaint ? [quoteEvent(complaint)] : []),
  ];
  return { quotes, certain: complaint !== undefined || setting?.running === true };
}

/** A device's own setting overrules the host's for what comes in by it. */
function offOnDevice(machine: Machine) {
  const setting = machine.facts
    .on('setting')
    .find(({ name, value, running }) => running && value === '0' && POD_DEVICE_FORWARDING.test(name));
  return setting && forwardingOn(machine)?.value === '1' ? { setting } : undefined;
}

/** Hosts that forward, except for what comes in by a device of the pod network. */
function deviceProblems(topology: Topology): Problem[] {
  return [...groupBy(faultsOnHosts(topology, offOnDevice), ({ setting }) => setting.name)].map(
    ([key, hosts]) => {
      const device = key.split('.')[3]?.replace('/', '.');
      return {
        severity: 'error',
        nodes: hosts,
        title: `IP forwarding is off for ${device} on ${who(hosts)}`,
        effect: 'Pods there cannot talk to pods on other nodes. The host itself still answers.',
        evidence: hosts.map(({ setting }) => quoteHost(setting.origin, `${key} = 0`, '0')),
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
          confirm: showKey(key, hosts[0].name),
        },
        links: cutLinks(hosts),
      };
    },
  );
}

export const ipForwardDisabled: Check = {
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
  run(topology) {
    const hosts = faultsOnHosts(topology, disabledOn);
    if (!isNonEmpty(hosts))
      return unlessUnseen(
        deviceProblems(topology),
        describedHosts(topology).some((machine) => forwardingOn(machine)),
      );
    const show = showKey(KEY, hosts[0].name);
    return [
      {
        severity: 'error',
        nodes: hosts,
        title: `IP forwarding is off on ${who(hosts)}`,
        effect:
          'Pods there can reach neither other nodes nor the outside, and kubeadm refuses to set such a host up. The host itself still answers.',
        settle: hosts.some(({ certain }) => certain) ? undefined : show,
        compared: [
          ...hosts.map(({ name }) => ({ label: name, value: `${KEY} = 0`, wrong: true })),
          { label: 'expected', value: `${KEY} = 1` },
        ],
        evidence: hosts.flatMap(({ quotes }) => quotes),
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
          confirm: show,
        },
        links: cutLinks(hosts),
      },
      ...deviceProblems(topology),
    ];
  },
};
