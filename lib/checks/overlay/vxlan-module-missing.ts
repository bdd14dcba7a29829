import { reachOf } from '@/lib/checks/check';
import { machineCheck, type Fault } from '@/lib/checks/machine-check';
import { rebooting } from '@/lib/fixes/hosts';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { cniProfile } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { eventsOn } from '@/lib/topology/host';
import { linksOn } from '@/lib/topology/host-network';
import { vxlanPortOf } from '@/lib/topology/links/tunnels';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { isPresent, namesOf } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { complaintOn } from '@/lib/topology/standing';
import { carriesPods } from '@/lib/topology/membership';

const vxlanModuleOn = ({ facts }: Machine) => facts.on('module').find(({ name }) => name === 'vxlan');

function look(machine: Machine, { network }: ClusterView): Fault | undefined {
  const vxlan = vxlanModuleOn(machine);
  const works =
    vxlan?.present ||
    eventsOn(machine.facts, 'vxlan-built-in').length > 0 ||
    linksOn(machine.facts).some((link) => vxlanPortOf(link));
  const failure = complaintOn(machine, 'vxlan-unsupported');
  const notInstalled = complaintOn(machine, 'vxlan-not-installed');
  // Where VXLAN is not the CNI's default, nobody asks for the module by hand unless it is wanted.
  const isNeeded =
    network.dataPath !== null ||
    cniProfile(network.cni).usualBackend === 'vxlan' ||
    notInstalled?.origin.time === null;
  if (works || !(failure ?? (notInstalled && isNeeded && carriesPods(machine)))) return undefined;
  const quotes = [failure, notInstalled].filter(isPresent).map(quoteEvent);
  if (vxlan && !notInstalled) quotes.push(quoteHost(vxlan.origin, 'vxlan is not loaded.'));
  return { quotes, likely: failure ? !(notInstalled ?? vxlan) : !network.dataPath };
}

function installModule(machine: Machine, topology: Topology): FixStep[] {
  const { name: on, node } = machine;
  const [host] = machine.facts.on('host');
  const system = `${host?.kernel ?? node?.kernel} ${host?.os ?? node?.os}`;
  const text = "Install the kernel's extra modules.";
  if (system.includes('-raspi')) return [{ text, on, command: 'sudo apt install linux-modules-extra-raspi' }];
  if (/Ubuntu|-generic/.test(system))
    return [{ text, on, command: 'sudo apt install "linux-modules-extra-$(uname -r)"' }];
  return [
    {
      text: 'Install the package that holds vxlan.ko for the running kernel.',
      on,
      command: 'uname -r; ls /lib/modules',
    },
    ...rebooting([machine], topology, {
      text: 'Only if there is none, or the kernel was upgraded since the last boot: reboot, into a kernel built with CONFIG_VXLAN.',
      on,
    }),
  ];
}

export const vxlanModuleMissing = machineCheck({
  id: 'vxlan-module-missing',
  family: 'overlay',
  title: 'The kernel has no VXLAN module',
  explanation:
    'The CNI asks the kernel for a VXLAN device and gets "operation not supported". Ubuntu for the Raspberry Pi keeps the module in a separate package, and vendors\' kernels often leave it out. The agent exits at every start, and under k3s takes the whole node with it.',
  proof:
    'Creating the device fails with "operation not supported", or the overlay needs a module that is not installed.',
  quietOn: ['vxlan built into the kernel', 'A module that is installed and not yet loaded', 'Other backends'],
  remedy: "Install the kernel's extra modules.",
  breaks: ['registration', 'cni-agent-start', 'encapsulation'],
  appliesTo: ({ network }) => !network.dataPath || network.dataPath.backend === 'vxlan',
  look,
  couldShow: vxlanModuleOn,
  describe(group, topology) {
    const load = {
      text: 'The module loads without an error.',
      on: group[0].name,
      command: 'sudo modprobe vxlan',
    };
    return {
      affects: reachOf(group),
      title: `The kernel on ${who(group)} has no vxlan module`,
      effect: 'The CNI cannot create its tunnel device and keeps exiting, so no pod there gets a network.',
      settle: {
        ...load,
        text: 'See whether the module loads.',
        command: `${load.command} && lsmod | grep vxlan`,
      },
      fix: {
        steps: onEach(group, ({ machine }) => [
          ...installModule(machine, topology),
          restartAgent(machine, topology),
        ]),
        warning: 'If the package brings a newer kernel, the host needs a reboot.',
        confirm: load,
      },
      links: [{ nodes: namesOf(group), peers: 'all', state: 'broken', reason: 'no vxlan module' }],
    };
  },
});
