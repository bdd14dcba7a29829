import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { flannelConfigMapName } from '@/lib/fixes/ranges';
import { quoteHost, type Quote } from '@/lib/topology/quote';
import { flannelDeviceOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import {
  etcdEndpointsOn,
  FLANNEL_GUIDE,
  hasLocalEtcd,
  isLoopbackOnly,
  usesHostService,
} from './host-service';

const PACKAGE_FILE = '/etc/sysconfig/flanneld';

interface Unused {
  name: string;
  certain: boolean;
  quotes: Quote[];
}

function unusedOn(machine: Machine, topology: Topology): Unused[] {
  const { network } = topology;
  const { name, node } = machine;
  const endpoints = etcdEndpointsOn(machine);
  const inUse = usesHostService(machine);
  if (!endpoints || endpoints.running || (endpoints.file ?? PACKAGE_FILE) !== PACKAGE_FILE || inUse)
    return [];
  const device = flannelDeviceOn(machine.facts);
  const ip = device?.addresses?.[0]?.ip;
  const runsAsPod =
    node?.flannel?.managed === true || (network.agents.length > 0 && network.ipam === 'podCIDR');
  // flanneld makes its device only once it has a subnet, which this file could not have led it to.
  const worksAnyway =
    !!ip &&
    (inUse === false || (isLoopbackOnly(endpoints.value) && !hasLocalEtcd(machine) && !isMaster(machine)));
  if (!runsAsPod && !worksAnyway) return [];
  const quotes = [
    quoteHost(endpoints.origin, `FLANNEL_ETCD_ENDPOINTS="${endpoints.value}"`, endpoints.value),
    ...(device && ip ? [quoteHost(device.origin, `${device.name} has the address ${ip}`, ip)] : []),
  ];
  return [{ name, certain: runsAsPod || inUse === false, quotes }];
}

function describe(hosts: NonEmpty<Unused>, topology: Topology): Problem {
  const certain = hosts.every((host) => host.certain);
  const [namespace, name] = flannelConfigMapName(topology);
  const command =
    namespace && name
      ? sh`kubectl -n ${namespace} get configmap ${name} -o yaml`
      : 'kubectl get configmaps --all-namespaces -o yaml --field-selector metadata.name=kube-flannel-cfg';
  return {
    subject: 'cluster',
    severity: 'info',
    nodes: hosts,
    title: `${PACKAGE_FILE} on ${who(hosts)} is ${certain ? '' : 'most likely '}not in use, and harmless`,
    effect:
      "It belongs to the OS package's flanneld service. The flannel that serves this cluster runs as a pod, takes each node's subnet from the Kubernetes API, and never reads that file or talks to etcd.",
    settle: certain
      ? undefined
      : {
          text: 'The running flanneld has --kube-subnet-mgr, and the service is inactive.',
          on: hosts[0].name,
          command: 'pgrep -a flanneld; systemctl is-active flanneld',
        },
    evidence: hosts.flatMap(({ quotes }) => quotes),
    fix: {
      steps: [
        { text: "Change nothing. flannel's real config is net-conf.json in this ConfigMap:", command },
        {
          text: "Each node's subnet is its spec.podCIDR, which flannel writes here:",
          on: hosts[0].name,
          command: 'cat /run/flannel/subnet.env',
        },
        { text: 'You can remove the flannel package. Do not start its service beside the pod.' },
      ],
    },
  };
}

export const flannelSysconfigUnused: Check = {
  id: 'flannel-sysconfig-unused',
  family: 'flannel',
  title: '/etc/sysconfig/flanneld is not in use',
  explanation:
    "Red Hat's flannel package installs this file, pointing at an etcd on localhost. Under kubeadm, flannel runs as a DaemonSet instead and never reads it. The file looks wrong on every worker, and does no harm.",
  proof: 'The file exists, and the flannel that runs takes its subnet from the Kubernetes API.',
  quietOn: ["A host where the package's service is in use"],
  remedy: 'Nothing. The real config is the ConfigMap kube-flannel-cfg.',
  reading: FLANNEL_GUIDE,
  run(topology) {
    const hosts = describedHosts(topology).filter((machine) => etcdEndpointsOn(machine));
    if (hosts.length === 0) return NOT_APPLICABLE;
    const unused = hosts.flatMap((machine) => unusedOn(machine, topology));
    return isNonEmpty(unused) ? [describe(unused, topology)] : [];
  },
};
