import type { Check } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { restartKubelet } from '@/lib/checks/fixes/services';
import { isRancher } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { findFaults, type OnMachine } from './faults';
import { lostAddressOn, type LostAddress } from './lost-address';

function moveTo(
  { name: on, machine, old, present, isServer }: OnMachine<LostAddress>,
  { install }: Topology,
): FixStep[] {
  const now = present[0] ?? 'NEW-ADDRESS';
  if (!isServer)
    return [
      {
        text: `Or keep the new address: set node-ip to ${now} where this finds the old one.`,
        on,
        command: sh`sudo grep -rsnF ${old} /var/lib/kubelet/kubeadm-flags.env /etc/default/kubelet /etc/sysconfig/kubelet /etc/kubernetes /etc/rancher /etc/systemd/system`,
      },
      restartKubelet(machine, install, 'Then restart the kubelet.'),
    ];
  if (isRancher(install))
    return [
      {
        text: `Or keep the new address. On an only server, stop ${install.installer}, run this, and start it again. With other servers running, delete this Node and join it again instead.`,
        on,
        command: sh`sudo ${install.installer ?? 'k3s'} server --cluster-reset`,
      },
    ];
  const replace = String.raw`s/\b${old.replaceAll('.', '\\.')}\b/${now}/g`;
  return [
    {
      text: `Or, on an only master, move to ${now}: rewrite the manifests and kubeconfigs, and issue the certificates again. Give the last command your --service-cidr and extra names if they are not the defaults. With other masters running, reset this one and join it again instead.`,
      on,
      command: [
        'sudo cp -a /etc/kubernetes /etc/kubernetes.bak',
        sh`sudo sed -i ${replace} /etc/kubernetes/*.conf /etc/kubernetes/manifests/*.yaml ~/.kube/config`,
        'sudo rm /etc/kubernetes/pki/apiserver.crt /etc/kubernetes/pki/apiserver.key /etc/kubernetes/pki/etcd/peer.crt /etc/kubernetes/pki/etcd/peer.key /etc/kubernetes/pki/etcd/server.crt /etc/kubernetes/pki/etcd/server.key',
        sh`sudo kubeadm init phase certs all --apiserver-advertise-address ${now} && sudo systemctl restart kubelet`,
      ].join('\n'),
    },
    {
      text: `After a move, also replace ${old} in the ConfigMaps kube-proxy, kubeadm-config and cluster-info, and in each worker's kubelet.conf.`,
    },
  ];
}

export const nodeIpChanged: Check = {
  id: 'node-ip-changed',
  family: 'nodes',
  title: "A host's address has changed",
  explanation:
    "Installers write a host's address into its manifests, certificates, kubeconfigs and etcd's member list. When DHCP or a move gives the host another, etcd cannot bind, the API server cannot start, and every client still dials the old one.",
  proof:
    'etcd, the API server or the kubelet is set to an address that is on none of its interfaces, or says that it cannot bind it.',
  quietOn: [
    'A virtual address that keepalived or kube-vip moves',
    'A public address that NAT maps to the host',
  ],
  remedy: 'Restore the address, or regenerate what names it.',
  run: (topology) =>
    findFaults(
      topology,
      lostAddressOn,
      ([fault]) => {
        const { name, old, present, isServer } = fault;
        return {
          severity: 'error',
          // Every node dials a master.
          affects: isServer ? 'all' : undefined,
          title: `${name} no longer has ${old}, the address that it was set up with${present.length > 0 ? `; it now has ${list(present, 2)}` : ''}`,
          effect: isServer
            ? 'etcd and the API server cannot start there, and kubectl and the other nodes still dial the old address.'
            : 'Its kubelet cannot report an address, so logs, exec and the overlay do not reach it.',
          settle: {
            text: `See whether ${old} is on an interface, or is a virtual address.`,
            on: name,
            command: 'ip -br addr',
          },
          compared: [
            { label: 'configured', value: old },
            ...present.map((value) => ({ label: 'on the host', value, wrong: true })),
          ],
          fix: {
            steps: [
              {
                text: `Give the host ${old} again, as a static address or a DHCP reservation, and reboot it. Nothing else then needs to change.`,
                on: name,
              },
              ...moveTo(fault, topology),
            ],
            warning: `Check first that no other machine has been given ${old}.`,
            confirm: {
              text: 'The API answers, and the node is Ready.',
              command: 'kubectl get nodes -o wide',
            },
          },
        };
      },
      ({ name }) => topology.facts.wholeOn(name, 'link'),
    ),
};
