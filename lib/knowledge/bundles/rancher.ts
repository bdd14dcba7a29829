import type { BundleProfile } from './bundle';
import { ARCHIVE, hostFilesBelow, NETWORK_GROUPS, NETWORK_PLURALS, SYSTEM_NAMESPACE, UNIT } from './common';

const DISTRO = '(k3s|rke2?|kubeadm|k8s|pod)';

export const rancherLogs: BundleProfile = {
  title: "logs from Rancher's collector",
  marks: [
    'systeminfo/(hostname|hostnamefqdn|etchosts|dfh|freeh|sysctla|osrelease)',
    'networking/(ipaddrshow|iproute|iptablessave|ssanp)',
    'journald/(k3s|rke2-server|rke2-agent|rancher-system-agent)',
    `${DISTRO}/(kubectl/nodesdescribe|crictl/psa|podlogs/kube-system[-_]**)`,
    'collector-output.log',
  ],
  host: {
    files: ['systeminfo/hostname'],
    journals: ['journald/*'],
    folder: '{host}-\\d+-\\d+-\\d+_\\d+_\\d+_\\d+',
  },
  lists: [`${DISTRO}/kubectl/nodes.json`],
  podLogs: [
    `${DISTRO}/podlogs/{ns:${SYSTEM_NAMESPACE}}-{pod:[^/]+?}(-previous)?`,
    `${DISTRO}/podlogs/{ns:[^/_]+}_{pod:[^/_]+}_*/{container}/\\d+.log`,
  ],
  outputs: {
    'systeminfo/dmesg': 'dmesg -T',
    'systeminfo/dfh': 'df -Ph',
    'systeminfo/dfi': 'df -Pi',
    'systeminfo/freeh': 'free -h',
    'systeminfo/lsmod': 'lsmod',
    'systeminfo/ps': 'ps auxfww',
    'systeminfo/uname': 'uname -a',
    'systeminfo/sysctla': 'sysctl -a',
    'systeminfo/ubuntu-ufw': 'ufw status',
    'systeminfo/rhel-statusfirewalld': 'systemctl status firewalld',
    'systeminfo/rhel-statusnetworkmanager': 'systemctl status NetworkManager',
    'networking/{program:ip6?tables}save': '{program}-save',
    'networking/nft_ruleset': 'nft list ruleset',
    'networking/ipvsadm': 'ipvsadm -ln',
    'networking/ipaddrshow': 'ip addr show',
    'networking/iplinkshow': 'ip -s link show',
    'networking/iproute': 'ip route show table all',
    'networking/ipv6route': 'ip -6 route show',
    'networking/ipneighbour': 'ip neighbour',
    'networking/iprule': 'ip rule show',
    'networking/ssanp': 'ss -anp',
    [`journald/${UNIT}`]: 'journalctl -u {unit}',
    'etcd/memberlist': 'etcdctl member list',
    'etcd/endpointstatus': 'etcdctl endpoint status --write-out table',
    'etcd/endpointhealth': 'etcdctl endpoint health',
    'etcd/alarmlist': 'etcdctl alarm list',
    [`${DISTRO}/kubectl/nodes`]: 'kubectl get nodes -o wide',
    [`${DISTRO}/kubectl/nodesdescribe`]: 'kubectl describe nodes',
    [`${DISTRO}/kubectl/version`]: 'kubectl version',
    [`${DISTRO}/kubectl/{what:pods|daemonsets|endpoints|events}`]: 'kubectl get {what} -A -o wide',
    [`${DISTRO}/crictl/info`]: 'crictl info',
    [`${DISTRO}/crictl/psa`]: 'crictl ps -a',
    [`${DISTRO}/containerlogs/{name:etcd|kubelet|kube-*}`]: 'docker logs -t {name}',
  },
  copies: {
    'systeminfo/etchosts': '/etc/hosts',
    'systeminfo/etcresolvconf': '/etc/resolv.conf',
    'systeminfo/osrelease': '/etc/os-release',
    'networking/cni/{name:*.conf(list)?}': '/etc/cni/net.d/{name}',
    'docker/etcdockerdaemon.json': '/etc/docker/daemon.json',
    '{distro:k3s|rke2}/config.yaml': '/etc/rancher/{distro}/config.yaml',
    '{distro:k3s|rke2}/{name:*.yaml}': '/etc/rancher/{distro}/config.yaml.d/{name}',
    'k3s/{name:k3s*.service}': '/etc/systemd/system/{name}',
    'rke2/pod-manifests/{name:*.yaml}': '/var/lib/rancher/rke2/agent/pod-manifests/{name}',
    'rke2/agent-logs/kubelet.log': '/var/lib/rancher/rke2/agent/logs/kubelet.log',
    '{distro:k3s|rke2}/containerd.log': '/var/lib/rancher/{distro}/agent/containerd/containerd.log',
  },
};

export const harvester: BundleProfile = {
  title: 'support bundle',
  marks: ['yamls/(cluster|namespaced/*)/(*/)?v\\d*/*.yaml', 'bundleGenerationError.log'],
  timeIn: 'metadata.yaml',
  lists: [
    'yamls/cluster/v1/nodes.yaml',
    'yamls/namespaced/*/v1/pods.yaml',
    'yamls/namespaced/*/apps/v1/daemonsets.yaml',
  ],
  objects: [
    `yamls/cluster/${NETWORK_GROUPS}/*/${NETWORK_PLURALS}.yaml`,
    `yamls/namespaced/${SYSTEM_NAMESPACE}/v1/configmaps.yaml`,
    'yamls/namespaced/default/v1/endpoints.yaml',
  ],
  podLogs: ['logs/{ns}/{pod}/{container}.log(.1)?'],
  texts: [`nodes/*${ARCHIVE}`],
};

export const harvesterNode: BundleProfile = {
  title: 'support bundle',
  marks: ['configs/(oem/*|etc/harvester-release.yaml|etc/rancher/rancherd/**)', 'logs/(rancherd|wicked).log'],
  host: { files: ['configs/etc/hostname'], journals: ['logs/*.log'], folder: 'nodes/{host}' },
  outputs: { [`logs/${UNIT}.log`]: 'journalctl -u {unit}', 'logs/kernel.log': 'journalctl -k' },
  copies: hostFilesBelow('configs/'),
};
