import type { BundleProfile } from './bundle';

export const microk8sInspect: BundleProfile = {
  title: 'inspection report',
  marks: [
    'snap.microk8s.daemon-*/(journal|systemctl).log',
    'args/(kubelite|k8s-dqlite)',
    'sys/(snap-list|vm_name)',
  ],
  host: { journals: ['snap.microk8s.daemon-*/(journal|systemctl).log'] },
  outputs: {
    'snap.microk8s.daemon-{daemon}/journal.log': 'journalctl -u snap.microk8s.daemon-{daemon}',
    'snap.microk8s.daemon-{daemon}/systemctl.log': 'systemctl status snap.microk8s.daemon-{daemon}',
    'k8s/{what:version|cluster-info}': 'microk8s kubectl {what}',
    'sys/ps': 'ps -ef',
    'sys/disk_usage': 'df -h',
    'sys/memory_usage': 'free -m',
  },
  // The flags of etcd and flanneld are shipped even where neither runs.
  copies: {
    'args/{name:kubelet|kube-*|containerd.toml|cni-network/*.conflist}':
      '/var/snap/microk8s/current/args/{name}',
  },
  // Versions differ in the commands that they put into these.
  texts: ['k8s/(cluster-info-dump|get-all)', 'network/(ip-addr|ss|netstat|iptables*)'],
};
