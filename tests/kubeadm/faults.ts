/** Real faults of one lab host: the shell commands that make each, and those that repair it. */
export interface HostFault {
  check: string;
  host?: string;
  /** The name under which the host is blamed, where the fault changes it. */
  blames?: string;
  make: string;
  repair?: string;
  /** The repair needs what flanneld would do at a restart. */
  rebuildsOverlay?: boolean;
}

const edit = (file: string, script: string) =>
  `cp -pL ${file} /etc/saved; sed -i --follow-symlinks '${script}' ${file}`;
const restore = (file: string) => `cat /etc/saved >${file}`;

/** Signs a copy of a certificate that expired yesterday. Only a master has the CA's key. */
const expiredCopy = (file: string, key = file) =>
  `openssl x509 -x509toreq -in ${file} -signkey ${key} | openssl x509 -req -CA /etc/kubernetes/pki/ca.crt -CAkey /etc/kubernetes/pki/ca.key -days -1`;

const KUBELET_FLAGS = '/var/lib/kubelet/kubeadm-flags.env';
const KUBELET_CERT = '/var/lib/kubelet/pki/kubelet-client-current.pem';
const CONTAINERD = '/etc/containerd/config.toml';
const MANIFESTS = '/etc/kubernetes/manifests';
const RESTART_KUBELET = 'systemctl restart kubelet';
const RESTART_RUNTIME = `systemctl restart containerd; ${RESTART_KUBELET}`;
const BRIDGE_NETFILTER = 'sysctl -w net.bridge.bridge-nf-call-iptables';
const CONFLIST =
  '{"cniVersion":"0.3.1","name":"podman","plugins":[{"type":"bridge","bridge":"cni-podman0","ipam":{"type":"host-local","subnet":"10.88.0.0/16"}}]}';

const addToContainerd = (table: string, setting: string) =>
  `cp ${CONTAINERD} /etc/saved; printf '%s\\n' '[plugins."io.containerd.grpc.v1.cri".${table}]' '${setting}' >>${CONTAINERD}`;

export const HOST_FAULTS: HostFault[] = [
  { check: 'bridge-netfilter-off', make: `${BRIDGE_NETFILTER}=0`, repair: `${BRIDGE_NETFILTER}=1` },
  { check: 'forward-policy-drop', make: 'iptables -P FORWARD DROP', repair: 'iptables -P FORWARD ACCEPT' },
  {
    check: 'iptables-backend-mismatch',
    make: 'for t in iptables-legacy iptables-nft; do $t -N KUBE-FORWARD; $t -A FORWARD -j KUBE-FORWARD; $t -A KUBE-FORWARD -s 10.244.0.0/16 -j ACCEPT; done',
    repair:
      'for t in iptables-legacy iptables-nft; do $t -F FORWARD; $t -F KUBE-FORWARD; $t -X KUBE-FORWARD; done',
  },
  { check: 'no-default-route', make: 'ip route del default', repair: 'ip route add default via 10.77.0.1' },
  {
    check: 'vxlan-port-in-use',
    make: 'ip link set flannel.1 down; ip link add cilium_vxlan up type vxlan external dstport 8472; ! ip link set flannel.1 up',
    repair: 'ip link del cilium_vxlan',
    rebuildsOverlay: true,
  },
  {
    check: 'cni0-stale-address',
    make: 'ip addr del 10.244.1.1/24 dev cni0; ip addr add 10.244.9.1/24 dev cni0',
    repair: 'ip addr del 10.244.9.1/24 dev cni0; ip addr add 10.244.1.1/24 dev cni0',
  },
  {
    check: 'flannel-subnet-env-stale',
    make: 'sed -i s/10.244.1.1/10.244.9.1/ /run/flannel/subnet.env',
    rebuildsOverlay: true,
  },
  {
    check: 'docker-bridge-overlaps-network',
    make: 'ip link add docker0 up type bridge; ip addr add 10.77.255.1/16 dev docker0',
    repair: 'ip link del docker0',
  },
  {
    check: 'conflicting-cni-config',
    make: `echo '${CONFLIST}' >/etc/cni/net.d/05-podman.conflist`,
    repair: 'rm /etc/cni/net.d/05-podman.conflist',
  },
  {
    check: 'cni-bin-dir-mismatch',
    make: `mkdir -p /usr/libexec/cni; ${addToContainerd('cni', 'bin_dir = "/usr/libexec/cni"')}`,
    repair: `rmdir /usr/libexec/cni; ${restore(CONTAINERD)}`,
  },
  {
    check: 'cni-binary-missing',
    make: 'mv /opt/cni/bin/bridge /opt/link; mv /usr/lib/cni/bridge /opt/plugin',
    repair: 'mv /opt/link /opt/cni/bin/bridge; mv /opt/plugin /usr/lib/cni/bridge',
  },
  {
    check: 'host-local-ipam-leak',
    make: 'cd /var/lib/cni/networks/cbr0; for n in $(seq 2 254); do [ -e 10.244.1.$n ] || echo gone >10.244.1.$n; done',
    repair: 'grep -lx gone /var/lib/cni/networks/cbr0/* | xargs rm',
  },
  {
    check: 'firewall-blocks-api-port',
    host: 'cp1',
    make: 'iptables -A INPUT -i eth0 -p tcp --dport 6443 -j DROP',
    repair: 'iptables -D INPUT -i eth0 -p tcp --dport 6443 -j DROP',
  },
  {
    check: 'kubelet-flag-removed',
    make: `${edit(KUBELET_FLAGS, 's/="/="--network-plugin=cni /')}; ${RESTART_KUBELET}`,
    repair: `${restore(KUBELET_FLAGS)}; ${RESTART_KUBELET}`,
  },
  {
    check: 'node-name-differs-from-credential',
    blames: 'renamed',
    make: `${edit(KUBELET_FLAGS, 's/="/="--hostname-override=renamed /')}; ${RESTART_KUBELET}`,
    repair: `${restore(KUBELET_FLAGS)}; ${RESTART_KUBELET}`,
  },
  {
    check: 'cri-plugin-disabled',
    make: `${edit(CONTAINERD, '1a disabled_plugins = ["io.containerd.grpc.v1.cri"]')}; ${RESTART_RUNTIME}`,
    repair: `${restore(CONTAINERD)}; ${RESTART_RUNTIME}`,
  },
  {
    check: 'cgroup-driver-mismatch',
    make: addToContainerd('containerd.runtimes.runc.options', 'SystemdCgroup = true'),
    repair: restore(CONTAINERD),
  },
  {
    check: 'kubelet-client-cert-expired',
    host: 'cp1',
    make: `cp -L ${KUBELET_CERT} /etc/saved; { ${expiredCopy('/etc/saved')}; openssl pkey -in /etc/saved; } >${KUBELET_CERT}; ${RESTART_KUBELET}`,
    repair: `${restore(KUBELET_CERT)}; ${RESTART_KUBELET}`,
  },
  {
    check: 'stray-static-pod-manifest',
    host: 'cp1',
    make: `sed 's/--leader-elect=true/--leader-elect=false/' ${MANIFESTS}/kube-scheduler.yaml >/etc/copy; mv /etc/copy ${MANIFESTS}/kube-scheduler.yaml.orig`,
    repair: `rm ${MANIFESTS}/kube-scheduler.yaml.orig`,
  },
  {
    check: 'control-plane-certs-expired',
    host: 'cp1',
    make: `cd /etc/kubernetes/pki; cp apiserver-kubelet-client.crt /etc/saved; ${expiredCopy('/etc/saved', 'apiserver-kubelet-client.key')} >apiserver-kubelet-client.crt`,
    repair: restore('/etc/kubernetes/pki/apiserver-kubelet-client.crt'),
  },
  {
    check: 'node-ip-changed',
    host: 'cp1',
    make: 'ip addr del 10.77.0.11/24 dev eth0; ip addr add 10.77.0.99/24 dev eth0; ip route add default via 10.77.0.1',
    repair:
      'ip addr del 10.77.0.99/24 dev eth0; ip addr add 10.77.0.11/24 dev eth0; ip route add default via 10.77.0.1',
  },
];
