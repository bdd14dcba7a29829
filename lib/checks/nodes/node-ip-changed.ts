import { backUpCluster } from '@/lib/fixes/backup';
import { copyDatabase, datastoreOn, findDatastore } from '@/lib/fixes/datastore';
import { otherServers, rejoinServer, resetServer } from '@/lib/fixes/servers';
import { nodeName, restartKubelet } from '@/lib/fixes/services';
import { familyOf } from '@/lib/net/range';
import { ownAddresses } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { unitOn } from '@/lib/topology/rancher';
import type { FixStep } from '@/lib/knowledge/fix';
import { RANCHER_CONFIGS } from '@/lib/knowledge/installers/rancher';
import { serversKeepEtcd } from '@/lib/topology/install';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { type OnMachine, machineCheck, type Fault } from '@/lib/checks/machine-check';
import { lostAddressOn, type LostAddress } from '@/lib/topology/nodes/lost-address';

const USUAL_PLACES = [
  '/var/lib/kubelet/kubeadm-flags.env',
  '/etc/default/kubelet',
  '/etc/sysconfig/kubelet',
  '/etc/kubernetes',
  RANCHER_CONFIGS,
  '/etc/systemd/system',
];

const ETCD_SETTINGS = [
  '/etc/kubernetes/manifests/etcd.yaml',
  '/etc/etcd.env',
  '/etc/etcd/etcd.conf',
  '/etc/default/etcd',
  '/etc/systemd/system/etcd.service',
];

const UNKNOWN = 'OLD-ADDRESS';

type Moved = LostAddress & Fault & { old: string; present: string[] };

function look(machine: Machine, cluster: ClusterView): Moved | undefined {
  const lost = lostAddressOn(machine, cluster);
  if (!lost) return undefined;
  const { old = UNKNOWN } = lost;
  const present = ownAddresses(machine.facts).filter((ip) => ip !== old && familyOf(ip) === familyOf(old));
  return { ...lost, old, present, kind: machine.name };
}

const findOldAddress = (on: string): FixStep => ({
  text: `Find ${UNKNOWN}. It is the node-ip that this prints, or else the INTERNAL-IP in "kubectl get nodes -o wide".`,
  on,
  command: sh`sudo grep -rsn node-ip ${RANCHER_CONFIGS} /etc/systemd/system`,
});

function moveServer(
  { name: on, machine, old }: OnMachine<Moved>,
  now: string,
  topology: Topology,
): FixStep[] {
  const datastore = datastoreOn(topology, on);
  const [other] = otherServers(topology, on);
  const unit = unitOn(machine, topology.install, true);
  const restart = sh`sudo systemctl daemon-reload && sudo systemctl restart ${unit}`;
  const edit = {
    text: `Or keep the new address: put ${now} wherever this finds the old one, as in node-ip and bind-address.`,
    on,
    command: sh`sudo grep -rsnwF ${old} ${RANCHER_CONFIGS} /etc/systemd/system`,
  };
  const others = { text: `Then replace ${old} in the server URL of every other node, and in kubeconfigs.` };
  if (datastore !== 'etcd') {
    const ifEtcd =
      ' If it is etcd, k3s then logs that it is not a member: add that log to the evidence, to get the steps for etcd.';
    const text = `Restart it. On SQLite that is all, and a reset would put an empty etcd in its place.${datastore ? '' : ifEtcd}`;
    return [
      edit,
      ...(datastore ? [] : [findDatastore(topology, on)]),
      { text, on, command: restart },
      others,
    ];
  }
  const copy = copyDatabase(topology, on);
  const reload = { text: 'Have systemd read the unit again.', on, command: 'sudo systemctl daemon-reload' };
  if (other) {
    const remove: FixStep = {
      text: 'Delete its Node, which removes the member with the old address.',
      command: sh`kubectl delete node ${nodeName(on)}`,
      harm: 'data-loss',
    };
    const backUp = backUpCluster(
      topology,
      topology.etcd.members.find((member) => member.machine === on),
    );
    return [edit, reload, ...backUp, remove, ...rejoinServer(topology, on, other), others];
  }
  const ifAlone = `etcd knows this server by ${old}. The steps from here on are for an only server. If there are others, add "kubectl get nodes" from one of them to the evidence instead.`;
  const isAlone = topology.facts.wholeListing('node') !== undefined;
  return [
    edit,
    reload,
    { ...copy, text: isAlone ? copy.text : `${ifAlone} ${copy.text}` },
    ...resetServer(topology, on, { changed: { 'node-ip': now } }),
    others,
  ];
}

function moveTo(fault: OnMachine<Moved>, topology: Topology): FixStep[] {
  const { name: on, machine, old, present, isServer } = fault;
  const { install } = topology;
  const now = present[0] ?? 'NEW-ADDRESS';
  if (!isServer)
    return [
      {
        text: `Or keep the new address: set node-ip to ${now} where this finds the old one.`,
        on,
        command: sh`sudo grep -rsnF ${old} ${install.profile.paths.kubeletFlags ?? USUAL_PLACES}`,
      },
      restartKubelet(machine, install, 'Then restart the kubelet.'),
    ];
  return serversKeepEtcd(install)
    ? moveServer(fault, now, topology)
    : install.fixes.moveMaster({ on, old, now });
}

export const nodeIpChanged = machineCheck({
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
  breaks: ['kubelet', 'etcd-member', 'underlay'],
  look,
  couldShow: ({ facts }) => facts.whole('link'),
  describe([fault], topology) {
    const { name, old, present, isServer } = fault;
    return {
      // Every node dials a master.
      affects: isServer ? 'all' : undefined,
      title: `${name} no longer has ${old === UNKNOWN ? '' : `${old}, `}the address that it was set up with${present.length > 0 ? `; it now has ${list(present, 2)}` : ''}`,
      effect: isServer
        ? 'etcd and the API server cannot start there, and kubectl and the other nodes still dial the old address.'
        : 'Its kubelet cannot report an address, so logs, exec and the overlay do not reach it.',
      settle: {
        text: `See whether etcd listens on ${old}. If it listens on an address that the host has, ${old} is a virtual one.`,
        on: name,
        command: sh`sudo grep -sHE 'listen-(client|peer)-urls|LISTEN_(CLIENT|PEER)_URLS' ${ETCD_SETTINGS}`,
      },
      compared: [
        ...(old === UNKNOWN ? [] : [{ label: 'configured', value: old }]),
        ...present.map((value) => ({ label: 'on the host', value, wrong: true })),
      ],
      fix: {
        steps: [
          ...(old === UNKNOWN ? [findOldAddress(name)] : []),
          {
            text: `Give the host ${old} again, as a static address or a DHCP reservation. What failed for lack of it starts again by itself, and nothing else needs to change.`,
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
});
