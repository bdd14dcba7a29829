const wordsOf = (text: string) => text.trim().split(/\s+/);

/**
 * Words of Linux, Go and Kubernetes that are common in logs, and that no code here spells out. They only make quotes
 * easier to read: a word that is missing is replaced.
 */
export const SYSTEM_WORDS = wordsOf(`
  pkg awaiting getsockopt setsockopt syscall
  jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun utc gmt cet cest cst cdt est edt
  pst pdt jst ist ffff desc lts gnu warn fata erro crit debu caller logger stacktrace goroutine traceback
  errno stderr stdout stdin exitcode amd64 arm64 aarch64 armv7l x86 el fc amzn uek generic raspi raspbian
  ubuntu debian centos rhel fedora rocky alma almalinux suse sles flatcar coreos talos alpine buster bullseye
  bookworm trixie focal jammy noble bionic xenial ce ee rc mnt srv usr sbin libexec lib64 tmp sda sdb vda vdb
  xvda nvme mapper tmpfs ext4 xfs zfs btrfs overlayfs sysfs procfs sshd squid chronyd ntpd rsyslogd dnsmasq
  resolved networkd timesyncd journald udevd modinfo passwd selinux apparmor seccomp bandwidth ptp tuning
  ipvlan macvlan sbr vrf dummy vlan tap dhcp wlan ipset conntrack ctstate related dnat snat masq physdev
  addrtype prec ulen urgp ttl tos spt dpt df syn ack rst fin psh mss sack nop wscale ecr val cksum seq gbp otv
  pcap proto rafthttp etcdserver etcdmain etcdhttp embed mvcc bbolt raft zap grpc tripper logterm msg resp
  vote prevote lease compaction interceptor unary invoker clientv3 picker subchannel addrconn precondition
  canceled cancelled unimplemented unauthenticated deadline reflector informer informers externalversions
  factory lister watcher klog leaderelection coordination apimachinery apiextensions kuberuntime pleg cadvisor
  eviction threshold met sufficient insufficient reconciler syncing requeue requeued retrying reconnecting
  readiness liveness startup backoff sandbox snapshotter shim runc crun oci rootfs cgroups kubepods besteffort
  burstable slice scope unschedulable preemption affinity toleration taint untolerated finalizer admission
  webhook mutating validating rbac serviceaccount clusterrole rolebinding replicaset statefulset deployment
  cronjob endpointslice csinode csidriver runtimeclass replicas ingress egress misconfigured misconfiguration
  corruption unmarshal marshal decode deserialize initialize initializing initialization uninitialized
  autoassign allocateip affine ipamblock felix typha confd bird dataplane ebpf hubble endpoint identity
  prepare preflight cipher handshake bootstrapping unrecognized deprecated malformed mismatch hostport
  podsandbox nameserver nameservers successful successfully unhealthy unhandled fetch fetching refresh dialing
  lookup misbehaving forbidden anonymous doesn didn isn wasn couldn won hasn haven aren shouldn topology
  region zone hostname instance arch beta alpha internal compute ec2 svc localdomain lan arpa addr
`);

/** Of the projects, registries and clouds that every cluster's evidence may name. */
export const PUBLIC_DOMAINS = wordsOf(`
  kubernetes.io k8s.io x-k8s.io etcd.io coreos.com projectcalico.org tigera.io cilium.io k3s.io rke2.io cattle.io
  microk8s.io containerd.io docker.io docker.com quay.io ghcr.io gcr.io github.com golang.org amazonaws.com google.com
  azure.com digitalocean.com linode.com scaleway.com oraclecloud.com alibabacloud.com gardener.cloud
`);
