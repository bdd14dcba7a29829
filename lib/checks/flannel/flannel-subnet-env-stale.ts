import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { drain } from '@/lib/fixes/nodes';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { faultsOnHosts } from '@/lib/checks/overlay/hosts';
import { quoteBlock, quoteHost } from '@/lib/topology/quote';
import { familyOf, overlaps } from '@/lib/net/range';
import { deviceIsIn, SUBNET_ENV, subnetEnvCopies, subnetEnvOn } from '@/lib/topology/cni/flannel-hosts';
import { flannelDeviceOn } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import { restartedBetween } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, shared } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { usesFlannel } from './ends';
import { FLANNEL_GUIDE } from './host-service';

function staleFiles(topology: Topology) {
  const { facts, network, machines } = topology;
  const grants = network.blocks.filter(({ kind }) => kind !== 'host');
  const grantsTo = groupBy(grants, ({ machine }) => machine);
  const granted = new Set(grants.map(({ cidr }) => cidr));
  const heldTwice = new Map(shared(facts.all('subnetEnv'), ({ subnets }) => subnets[0]));
  const copiedTo = new Set(subnetEnvCopies(facts, machines).map(({ to }) => to));

  return faultsOnHosts(topology, (machine: Machine) => {
    const file = subnetEnvOn(machine);
    const [subnet] = file?.subnets ?? [];
    if (!file || !subnet || heldTwice.has(subnet) || copiedTo.has(machine) || deviceIsIn(machine, subnet))
      return undefined;
    const device = flannelDeviceOn(machine.facts);
    const ip = device?.addresses?.find((address) => familyOf(address.ip) === familyOf(subnet))?.ip;
    const leases = (grantsTo.get(machine) ?? []).filter(({ cidr }) => familyOf(cidr) === familyOf(subnet));
    const [lease] = leases;
    const now =
      device && ip
        ? { value: ip, origin: device.origin }
        : lease && { value: lease.cidr, origin: lease.origin };
    // With no device to go by, another node's subnet is taken for a copy.
    if (!now || leases.some(({ cidr }) => overlaps(cidr, subnet)) || (!ip && granted.has(subnet)))
      return undefined;
    if (isLater(now.origin, file.origin) && restartedBetween(facts, file.origin, now.origin))
      return undefined;
    const quotes = [
      quoteHost(file.origin, `FLANNEL_SUBNET is in ${subnet}`, subnet),
      ...(device && ip ? [quoteHost(device.origin, `${device.name} has the address ${ip}`, ip)] : []),
      ...leases.map(quoteBlock),
    ];
    return { subnet, actual: lease?.cidr ?? now.value, quotes };
  });
}

export const flannelSubnetEnvStale: Check = {
  id: 'flannel-subnet-env-stale',
  family: 'flannel',
  title: "flannel's subnet file is out of date",
  explanation:
    'Pods take their addresses from the subnet in /run/flannel/subnet.env, while peers route to the one that flanneld holds. A file that was written by hand, or left from an earlier lease, gives pods addresses that no other node routes to this one.',
  proof: "FLANNEL_SUBNET differs from the address of flannel's device and from the node's lease or podCIDR.",
  quietOn: [
    '.1/24 in the file against .0/32 on the device, in one subnet',
    'A copy from another host, which has its own check',
  ],
  remedy: 'Restart flanneld, then recreate the bridge and the pods.',
  reading: FLANNEL_GUIDE,
  breaks: ['pod-addresses', 'overlay'],
  run(topology) {
    if (!usesFlannel(topology)) return NOT_APPLICABLE;
    const hosts = staleFiles(topology);
    if (!isNonEmpty(hosts)) return unlessUnseen([], topology.facts.one('subnetEnv') !== undefined);
    return [
      {
        severity: 'error',
        nodes: hosts,
        title: `flannel's subnet file on ${who(hosts)} names a subnet that flannel does not hold there`,
        effect: 'Pods there get addresses that other nodes do not route to that host.',
        compared: hosts.flatMap(({ name, subnet, actual }) => [
          { label: `${name}'s file`, value: subnet, wrong: true },
          { label: `flannel on ${name}`, value: actual },
        ]),
        evidence: hosts.flatMap(({ quotes }) => quotes),
        fix: {
          steps: onEach(hosts, ({ name: on, machine }) => [
            drain(machine),
            {
              text: 'Delete the file, and stop whatever else writes it.',
              on,
              command: sh`sudo rm ${SUBNET_ENV}`,
            },
            restartAgent(machine, topology),
            {
              text: "Delete the bridge, which holds the old subnet. Where flannel sets Docker's --bip, restart Docker instead.",
              on,
              command: 'sudo ip link delete cni0',
            },
            { text: 'Let pods back on.', command: sh`kubectl uncordon ${on}` },
          ]),
          warning: 'This evicts the pods there.',
          confirm: {
            text: `FLANNEL_SUBNET is that of ${hosts[0].actual}.`,
            on: hosts[0].name,
            command: sh`cat ${SUBNET_ENV}`,
          },
        },
      },
    ];
  },
};
