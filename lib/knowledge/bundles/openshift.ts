import type { BundleProfile } from './bundle';
import {
  hostFilesBelow,
  NETWORK_GROUPS,
  NETWORK_PLURALS,
  podLogsBelow,
  SYSTEM_NAMESPACE,
  UNIT,
} from './common';

export const mustGather: BundleProfile = {
  title: 'must-gather',
  marks: [
    'cluster-scoped-resources/**.yaml',
    'namespaces/*/(core/*.yaml|pods/*/(?!containers/)*/*/logs/*.log)',
    'host_service_logs/*/*_service.log',
    'etcd_info/*.json',
    'nodes/*/*_logs_kubelet',
    'ingress_controllers/*/*/haproxy.config',
    'static-pods/kube-apiserver/*-termination.log',
  ],
  timeIn: 'timestamp',
  lists: [
    'cluster-scoped-resources/core/nodes(/*)?.yaml',
    'namespaces/*/core/pods.yaml',
    'namespaces/*/apps/daemonsets.yaml',
  ],
  objects: [
    'cluster-scoped-resources/(config|operator).openshift.io/networks(/cluster)?.yaml',
    `cluster-scoped-resources/${NETWORK_GROUPS}/${NETWORK_PLURALS}(/*)?.yaml`,
    `namespaces/${SYSTEM_NAMESPACE}/core/configmaps.yaml`,
    'namespaces/default/core/endpoints.yaml',
    'etcd_info/(member_list|endpoint_status|endpoint_health|alarm_list).json',
  ],
  podLogs: ['namespaces/{ns}/pods/{pod}/{container}/*/logs/(current|previous).log'],
  outputs: {
    'nodes/{host}/*_logs_kubelet': 'journalctl -u kubelet',
    'nodes/{host}/dmesg': 'dmesg',
    [`host_service_logs/*/${UNIT}_service.log`]: 'journalctl -u {unit}',
  },
};

/** What `oc adm must-gather` leaves around the folder of each image. */
export const mustGatherWrapper: BundleProfile = {
  title: 'must-gather',
  marks: ['event-filter.html', 'must-gather.logs?'],
};

export const insights: BundleProfile = {
  title: 'Insights archive',
  marks: [
    'config/(node|clusteroperator)/*.json',
    'config/pod/*/(*.json|logs/*/*.log)',
    'conditional/namespaces/**',
    'insights-operator/gathers.json',
  ],
  // Older archives hold only the Nodes and pods that are unwell.
  objects: ['config/node/*.json', 'config/network.json', 'config/pod/*/*.json'],
  podLogs: [
    'config/pod/{ns}/logs/{pod}/({container}_(current|previous)|errors).log',
    'conditional/namespaces/{ns}/pods/{pod}/containers/{container}/logs(-previous)?/*.log',
  ],
  outputs: { 'config/node/logs/{host}.log': 'journalctl -u kubelet' },
};

export const installGather: BundleProfile = {
  title: 'log bundle',
  marks: [
    'rendered-assets/openshift/**',
    '(bootstrap|control-plane/*)/journals/*.log',
    'resources/(masters|nodes).list',
  ],
  lists: ['resources/nodes.json', 'resources/pods.json'],
  // It holds the ranges, which a cluster that never came up shows nowhere else.
  objects: ['rendered-assets/openshift/kube-controller-manager-bootstrap/config'],
};

export const installGatherHost: BundleProfile = {
  title: 'log bundle',
  marks: ['(?<=(bootstrap|control-plane/*)/)(journals|containers)/*.(log|inspect)'],
  host: { journals: ['journals/*.log'], folder: 'control-plane/{host}' },
  podLogs: ['containers/{container}-[\\da-f]+.log'],
  outputs: {
    [`journals/${UNIT}.log`]: 'journalctl -u {unit}',
    'network/ip-addr.txt': 'ip addr',
    'network/ip-route.txt': 'ip route',
  },
};

export const sosreport: BundleProfile = {
  title: 'sosreport',
  marks: ['sos_(commands|logs|reports|strings)/**'],
  host: {
    files: ['sos_commands/(host|general)/hostname', 'hostname', 'etc/hostname'],
    journals: ['sos_commands/*/journalctl_--no-pager*', 'var/log/(messages|syslog)'],
  },
  podLogs: podLogsBelow('var/log/'),
  outputs: {
    'sos_commands/*/hostnamectl(_status)?': 'hostnamectl',
    'sos_commands/*/ip_(-d_)?address': 'ip -d address',
    'sos_commands/*/ip_-o_addr': 'ip -o addr',
    'sos_commands/*/ip_-s_-d_link': 'ip -s -d link',
    'sos_commands/*/ip_route_show_table_all': 'ip route show table all',
    'sos_commands/*/ip_-6_route_show_table_all': 'ip -6 route show table all',
    'sos_commands/*/ip_(-4_)?rule(_list)?': 'ip rule',
    'sos_commands/*/ip_-s_-s_neigh_show': 'ip -s -s neigh show',
    'sos_commands/*/route_-n': 'route -n',
    'sos_commands/*/ss_-peaonmi': 'ss -peaonmi',
    'sos_commands/*/ethtool_-k_{device}': 'ethtool -k {device}',
    'sos_commands/*/nft_(-a_)?list_ruleset': 'nft list ruleset',
    'sos_commands/*/{program:ip6?tables}_-t_{table:filter|nat}_-nvL': '{program} -t {table} -nvL',
    'sos_commands/*/{program:ip6?tables}_-vnxL': '{program} -vnxL',
    'sos_commands/*/firewall-cmd_--{what:list-all-zones|state}': 'firewall-cmd --{what}',
    'sos_commands/*/{program:lsmod|dmesg|free}': '{program}',
    'sos_commands/*/{program:sysctl|uname}_-a': '{program} -a',
    'sos_commands/*/ps_auxwww': 'ps auxwww',
    'sos_commands/*/df_-al(_-x_autofs)?': 'df -al',
    'sos_commands/*/swapon_--summary_--verbose': 'swapon --summary',
    'sos_commands/*/chronyc_tracking': 'chronyc tracking',
    'sos_commands/*/timedatectl': 'timedatectl',
    'sos_commands/*/crictl_info': 'crictl info',
    'sos_commands/*/crictl_ps_-a': 'crictl ps -a',
    'sos_commands/logs/journalctl_--no-pager(_--catalog)?(_--boot)?': 'journalctl',
    [`sos_commands/*/journalctl_--no-pager_--unit_${UNIT}`]: 'journalctl -u {unit}',
  },
  copies: hostFilesBelow(''),
  texts: ['version.txt', 'sos_commands/kubernetes/(**/)?kubectl_*get_(-o_json_)?nodes(_-o_*)?'],
};
