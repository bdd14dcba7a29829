import type { BundleProfile } from './bundle';
import { DATA, NETWORK_GROUPS, NETWORK_PLURALS, podLogsBelow, SYSTEM_NAMESPACE, UNIT } from './common';

export const clusterInfoDump: BundleProfile = {
  title: 'cluster-info dump',
  marks: [
    `*/replication-controllers${DATA}`,
    `${SYSTEM_NAMESPACE}/*/logs.txt`,
    `${SYSTEM_NAMESPACE}/(replicasets|events).json`,
  ],
  owns: [`*/(events|services|deployments|replicasets|replication-controllers)${DATA}`, '*/*/logs.txt'],
  lists: [`nodes${DATA}`, `*/pods${DATA}`, `*/daemonsets${DATA}`],
  podLogs: ['{ns}/{pod}/logs.txt'],
};

export const troubleshoot: BundleProfile = {
  title: 'support bundle',
  marks: ['cluster-resources/**', 'cluster-info/cluster_version.json', 'host-collectors/**'],
  lists: [
    'cluster-resources/nodes.json',
    'cluster-resources/pods/(?!*-errors.)*.json',
    'cluster-resources/daemonsets/(?!*-errors.)*.json',
  ],
  objects: [
    'cluster-resources/namespaces.json',
    `cluster-resources/configmaps/${SYSTEM_NAMESPACE}.json`,
    'cluster-resources/(endpoints|endpointslices)/default.json',
    `cluster-resources/custom-resources/${NETWORK_PLURALS}.${NETWORK_GROUPS}(/*)?.yaml`,
  ],
  podLogs: [
    'cluster-resources/pods/logs/{ns}/{pod}/{container:[^/]+?}(-previous)?.log',
    // The vendor names the folder of a collector of logs.
    '(?!cluster-resources/)**/{pod}/{container:[^/]+?}(-previous)?.log',
    '(?!cluster-resources/)**/{pod:[^/]+?}(-previous)?.log',
  ],
  outputs: { 'sysctl/{host}': 'sysctl -a' },
  texts: ['host-collectors/run-host/({host}/)?*.txt'],
};

export const sonobuoy: BundleProfile = {
  title: 'Sonobuoy results',
  marks: [
    'resources/(cluster|ns/*)/([A-Z]*|*_v\\d*_*).json',
    'podlogs/*/*/logs/*.txt',
    'plugins/(e2e|systemd[-_]logs)/(results|errors)/**',
    'hosts/*/healthz.json',
    'meta/query-time.json',
  ],
  lists: [
    'resources/cluster/(core_v1_nodes|Nodes).json',
    'resources/ns/*/(core_v1_pods|Pods).json',
    'resources/ns/*/(apps_v1_daemonsets|DaemonSets).json',
  ],
  objects: [
    `resources/ns/${SYSTEM_NAMESPACE}/(core_v1_configmaps|ConfigMaps).json`,
    'resources/ns/default/(core_v1_endpoints|Endpoints).json',
    `resources/cluster/${NETWORK_GROUPS}_*_${NETWORK_PLURALS}.json`,
  ],
  podLogs: ['podlogs/{ns}/{pod}/logs/{container}.txt'],
  outputs: { 'plugins/systemd[-_]logs/results/{host:[^/]+?}(.json|/systemd_logs*)?': 'journalctl -o json' },
};

export const kindLogs: BundleProfile = {
  title: 'logs of kind',
  marks: [
    'kind-version.txt',
    '*/kubernetes-version.txt',
    '*-(control-plane|worker)\\d?/(serial.log|inspect.json)',
  ],
  owns: ['*/(containers|pods)/**', '*/(alternatives|images|journal|serial).log', '(docker|podman)-info.txt'],
  podLogs: podLogsBelow('{host}/'),
  outputs: { [`{host}/${UNIT}.log`]: 'journalctl -u {unit}' },
  texts: ['kind-version.txt', '{host}/(inspect.json|kubernetes-version.txt)'],
};

const INVENTORY = '(hosts|inventory)(.ini|.ya?ml)?';

export const kubespray: BundleProfile = {
  title: 'Kubespray inventory',
  marks: ['group_vars/k8s[-_]cluster(/*)?.ya?ml', 'group_vars/all/(etcd|containerd|offline).yml'],
  owns: ['(group_vars|host_vars|patches|credentials|artifacts)/**'],
  texts: [
    INVENTORY,
    '*.ini',
    'group_vars/(all|etcd|k8s[-_]cluster)(/(all|etcd|addons|k8s-cluster|k8s-net-*))?.ya?ml',
  ],
};
