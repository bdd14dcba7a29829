import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { FLANNEL_GUIDE, showSubnetEnv } from '@/lib/fixes/flannel';
import { flannelConfigMapOf } from '@/lib/topology/cni/flannel';
import { quoteDevice } from '@/lib/topology/cni/flannel-hosts';
import { quoteHost } from '@/lib/topology/quote';
import { flannelDeviceOn } from '@/lib/topology/host';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import {
  etcdEndpointsOn,
  hasLocalEtcd,
  isLoopbackOnly,
  PACKAGE_FILE,
  usesHostService,
} from '@/lib/topology/cni/flannel-service';

function look(machine: Machine, { network }: ClusterView): Fault | undefined {
  const endpoints = etcdEndpointsOn(machine);
  const inUse = usesHostService(machine);
  if (!endpoints || endpoints.running || (endpoints.file ?? PACKAGE_FILE) !== PACKAGE_FILE || inUse)
    return undefined;
  const device = flannelDeviceOn(machine.facts);
  const ip = device?.addresses?.[0]?.ip;
  const runsAsPod =
    machine.node?.flannel?.managed === true || (network.agents.length > 0 && network.ipam === 'podCIDR');
  // flanneld makes its device only once it has a subnet, which this file could not have led it to.
  const worksAnyway =
    !!ip &&
    (inUse === false || (isLoopbackOnly(endpoints.value) && !hasLocalEtcd(machine) && !isMaster(machine)));
  if (!runsAsPod && !worksAnyway) return undefined;
  const quotes = [
    quoteHost(endpoints.origin, `FLANNEL_ETCD_ENDPOINTS="${endpoints.value}"`, endpoints.value),
    ...(device && ip ? [quoteDevice(device, ip)] : []),
  ];
  return { quotes, likely: !runsAsPod && inUse !== false };
}

function describe(hosts: Group, topology: Topology): Words {
  const [{ name: on, likely }] = hosts;
  const configMap = flannelConfigMapOf(topology);
  const command = configMap
    ? sh`kubectl -n ${configMap.namespace} get configmap ${configMap.name} -o yaml`
    : 'kubectl get configmaps --all-namespaces -o yaml --field-selector metadata.name=kube-flannel-cfg';
  return {
    subject: 'cluster',
    severity: 'info',
    title: `${PACKAGE_FILE} on ${who(hosts)} is ${likely ? 'most likely ' : ''}not in use, and harmless`,
    effect:
      "It belongs to the OS package's flanneld service. The flannel that serves this cluster runs as a pod, takes each node's subnet from the Kubernetes API, and never reads that file or talks to etcd.",
    settle: {
      text: 'The running flanneld has --kube-subnet-mgr, and the service is inactive.',
      on,
      command: 'pgrep -a flanneld; systemctl is-active flanneld',
    },
    fix: {
      steps: [
        { text: "Change nothing. flannel's real config is net-conf.json in this ConfigMap:", command },
        showSubnetEnv("Each node's subnet is its spec.podCIDR, which flannel writes here:", on),
        { text: 'You can remove the flannel package. Do not start its service beside the pod.' },
      ],
    },
  };
}

export const flannelSysconfigUnused = machineCheck({
  id: 'flannel-sysconfig-unused',
  family: 'flannel',
  title: '/etc/sysconfig/flanneld is not in use',
  explanation:
    "Red Hat's flannel package installs this file, pointing at an etcd on localhost. Under kubeadm, flannel runs as a DaemonSet instead and never reads it. The file looks wrong on every worker, and does no harm.",
  proof: 'The file exists, and the flannel that runs takes its subnet from the Kubernetes API.',
  quietOn: ["A host where the package's service is in use"],
  remedy: 'Nothing. The real config is the ConfigMap kube-flannel-cfg.',
  reading: FLANNEL_GUIDE,
  look,
  couldShow: etcdEndpointsOn,
  needs: null,
  describe,
});
