import { NOT_APPLICABLE, type Check, reachOf } from '@/lib/checks/check';
import { chain } from '@/lib/fixes/commands';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { isLater } from '@/lib/evidence/order';
import { cniProfile } from '@/lib/knowledge/cnis';
import { sysctlOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { faultsOnHosts } from './hosts';
import { persistSysctl } from '@/lib/fixes/hosts';
import { complaintOn } from '@/lib/topology/standing';
import { carriesPods } from '@/lib/topology/membership';

const KEY = 'net.bridge.bridge-nf-call-iptables';
const MODULE = 'br_netfilter';

function hasBridge({ network }: Topology, { facts }: Machine): boolean {
  return (
    !!cniProfile(network.cni).bridge || facts.on('cniConfig').some(({ plugins }) => plugins[0] === 'bridge')
  );
}

/** kubeadm and flanneld refuse to run without it, whether or not the pods use a bridge. */
const refusalOn = (machine: Machine) => complaintOn(machine, 'bridge-filter-required');

function offOn(machine: Machine, topology: Topology) {
  const setting = sysctlOn(machine.facts, KEY);
  const loaded = machine.facts.on('module').find(({ name }) => name === MODULE);
  const refusal = refusalOn(machine);
  const said = refusal ?? complaintOn(machine, 'bridge-filter-absent');
  if (!refusal && !carriesPods(machine)) return undefined;
  if (setting?.running && !(said && isLater(said.origin, setting.origin))) {
    const quotes = [quoteHost(setting.origin, `${KEY} = ${setting.value}`, setting.value)];
    return setting.value === '0' ? { seen: '0', certain: true, quotes } : undefined;
  }
  const loadedSince = said && loaded?.present && !isLater(said.origin, loaded.origin);
  if (said && !loadedSince) return { seen: '0 or absent', certain: true, quotes: [quoteEvent(said)] };
  if (!hasBridge(topology, machine)) return undefined;
  if (loaded?.present === false)
    return { seen: 'absent', certain: false, quotes: [quoteHost(loaded.origin, `${MODULE} is not loaded.`)] };
  return setting?.value === '0'
    ? { seen: '0', certain: false, quotes: [quoteHost(setting.origin, `${KEY} = 0`, '0')] }
    : undefined;
}

export const bridgeNetfilterOff: Check = {
  id: 'bridge-netfilter-off',
  family: 'overlay',
  title: 'Bridged traffic bypasses iptables',
  explanation:
    "Under flannel, Weave and other bridge CNIs, two pods on one node talk across a bridge. Unless br_netfilter passes that traffic through iptables, a reply from a Service's backend on the same node keeps the pod's address and the caller discards it. kubeadm no longer checks this from 1.30, and flannel exits without the module from 0.26.",
  proof: 'bridge-nf-call-iptables is 0 or absent under a bridge CNI, or flannel or kubeadm says so.',
  quietOn: ['Calico, Canal and Cilium, which use no bridge', 'A 0 that a later file overrides'],
  remedy: 'Load the module and set the sysctl, now and at every boot.',
  breaks: ['preflight', 'cni-agent-start'],
  run(topology) {
    const { facts, network } = topology;
    const isKnown = network.cni !== 'unknown';
    const bridgeless = isKnown && !cniProfile(network.cni).bridge;
    const hosts = faultsOnHosts(topology, offOn).filter(({ machine }) => !bridgeless || refusalOn(machine));
    if (!isNonEmpty(hosts))
      return bridgeless
        ? NOT_APPLICABLE
        : unlessUnseen(
            [],
            facts.all('setting').some(({ name }) => name === KEY),
          );
    const show = { text: 'It should print 1.', on: hosts[0].name, command: sh`sudo sysctl ${KEY}` };
    const askCni = {
      text: 'Calico and Cilium do not need it: see which CNI runs.',
      command: 'kubectl get daemonsets -A',
    };
    const settleState = hosts.some(({ certain }) => certain) ? undefined : show;
    return [
      {
        severity: 'error',
        nodes: hosts,
        affects: reachOf(hosts),
        title: `Bridged pod traffic bypasses iptables on ${who(hosts)}`,
        effect:
          'A Service, DNS included, times out whenever its backend is on the same node as the caller. Without the module, flannel 0.26 and later does not start.',
        settle: isKnown || refusalOn(hosts[0].machine) ? settleState : askCni,
        compared: [
          ...hosts.map(({ name, seen }) => ({ label: name, value: seen, note: KEY, wrong: true })),
          { label: 'expected', value: '1' },
        ],
        evidence: hosts.flatMap(({ quotes }) => quotes),
        fix: {
          steps: onEach(hosts, ({ name }) => [
            {
              text: 'Load the module, now and at every boot.',
              on: name,
              command: chain(
                sh`sudo modprobe ${MODULE}`,
                sh`echo ${MODULE} | sudo tee /etc/modules-load.d/br_netfilter.conf`,
              ),
            },
            persistSysctl(name, KEY, 'bridge'),
          ]),
          confirm: show,
        },
      },
    ];
  },
};
