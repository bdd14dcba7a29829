/** Steps that stop or erase a host, each after what saves it. */
import type { FixStep } from '@/lib/knowledge/fix';
import { saveFolders } from '@/lib/knowledge/saving';
import type { Install } from '@/lib/topology/install';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { backUpCluster } from './backup';

export const KUBEADM_STATE = ['/etc/kubernetes', '/var/lib/etcd', '/var/lib/kubelet/pki', '/etc/cni/net.d'];

/** kubespray runs kubeadm on its hosts. */
export const hasKubeadm = ({ installer }: Install): boolean =>
  installer === 'kubeadm' || installer === 'kubespray';

/** Stands in for steps that differ between installers. */
export const findInstaller = (purpose: string, on?: string): FixStep[] => [
  {
    text: `How to ${purpose} depends on what installed Kubernetes there. See whether it was kubeadm.`,
    on,
    command: 'sudo ls /var/lib/kubelet/kubeadm-flags.env',
  },
  {
    text: 'See whether it was k3s or RKE2. Add both outputs to the evidence to get the steps.',
    on,
    command: "pgrep -a 'k3s|rke2'",
  },
];

/** For a host that kubeadm is not known to have set up. `outlook` says what the usual installers would do. */
export function leaveToInstaller(
  purpose: string,
  { installer, managedBy }: Install,
  on?: string,
  outlook?: string,
): FixStep[] {
  const name = installer ?? managedBy;
  if (name) return [{ text: `Use ${name}'s own way to ${purpose}.`, on }];
  return [...findInstaller(purpose, on), ...(outlook ? [{ text: outlook, on }] : [])];
}

/** `machine` is absent where the reader alone knows which host is meant. */
export function resetKubeadm(machine: Machine | undefined, topology: Topology, text: string): FixStep[] {
  const on = machine?.name;
  return [
    ...(machine?.node && isMaster(machine) ? backUpCluster(topology) : []),
    saveFolders(KUBEADM_STATE, on),
    { text, on, command: 'sudo kubeadm reset', harm: 'data-loss' },
  ];
}

/** A half-made cluster may have no etcd to ask, so its files are copied instead. */
export const reinstallKubespray = (topology: Topology): FixStep[] => [
  ...(topology.machines.nodes.length > 0 ? backUpCluster(topology) : []),
  saveFolders([...KUBEADM_STATE, '/etc/ssl/etcd'], undefined, 'on each master and etcd host'),
  {
    text: 'Only for a cluster that holds nothing you need: erase it, and install it again.',
    command: 'ansible-playbook -i INVENTORY -b reset.yml &&\nansible-playbook -i INVENTORY -b cluster.yml',
    harm: 'data-loss',
  },
];

/** A host whose role is unknown may be the only master. */
function isIndispensable(machine: Machine, { machines, etcd, install }: Topology): boolean {
  if (install.managedBy) return false;
  const masters = machines.all.filter(isMaster).length;
  if (machine.roles.has('etcd') && (etcd.quorum?.survives ?? (etcd.members.length > 2 ? 1 : 0)) < 1)
    return true;
  return isMaster(machine) ? masters < 3 : machine.roles.size === 0 && masters === 0;
}

/** For a step that reboots these hosts. It is an outage where the control plane cannot spare one of them. */
export function rebooting(hosts: readonly { name: string }[], topology: Topology, step: FixStep): FixStep[] {
  const machines = hosts.flatMap(({ name }) => topology.machines.named(name) ?? []);
  if (!machines.some((machine) => isIndispensable(machine, topology))) return [step];
  return [
    ...backUpCluster(topology),
    {
      ...step,
      text: `${step.text} If no other master can take over, the API is down until it is back.`,
      harm: 'outage',
    },
  ];
}
