import { readFileSync } from 'node:fs';

export const fixture = (name: string) => readFileSync(`tests/fixtures/host/${name}`, 'utf8');

export const typed = (command: string, output = '') => `root@w1:~# ${command}\n${output}\n`;

const setting = (area, name, value, rest = {}) => ({ area, name, value, ...rest });
const PS = 'root  812  1  2 09:14 ?  00:01:10';

/** A command, its output, and every fact of one kind that they give. */
// prettier-ignore
export const SAMPLES = [
  ['ip -o addr', '2: eth0    inet 10.0.0.5/24 brd 10.0.0.255 scope global eth0\\       valid_lft forever', 'link', [{ name: 'eth0', addresses: [{ ip: '10.0.0.5', subnet: '10.0.0.0/24' }] }]],
  ['ip a | grep inet', '    inet 10.0.0.5/24 scope global dynamic eth0\n    inet 10.1.0.5/16 scope global eth1:0', 'link', [{ name: 'eth0' }, { name: 'eth1' }]],
  ['ifconfig', 'eth0: flags=4163<UP,BROADCAST,RUNNING>  mtu 1450\n  inet 10.0.0.5  netmask 255.255.240.0\n  inet6 fe80::1  prefixlen 64\n  ether 02:00:00:00:00:0a  txqueuelen 0', 'link', [{ up: true, mtu: 1450, mac: '02:00:00:00:00:0a', addresses: [{ subnet: '10.0.0.0/20' }] }]],
  ['ip route show table 7', 'default\n\tnexthop via 10.0.0.1 dev eth0 weight 1', 'route', [{ to: '0.0.0.0/0', via: '10.0.0.1', table: '7' }]],
  ['netstat -rn', '10.2.0.0 10.0.0.6 255.255.255.0 UG 0 0 0 eth0', 'route', [{ to: '10.2.0.0/24', via: '10.0.0.6' }]],
  ['ip rule', '100:\tfrom 10.1.0.0/16 lookup vpn', 'routingRule', [{ priority: 100, from: '10.1.0.0/16', table: 'vpn' }]],
  ['ip neigh', '10.0.0.9 dev eth0  FAILED', 'neighbour', [{ ip: '10.0.0.9', mac: null }]],
  ['ss -lnu', 'UNCONN 0 0 [::]:8472 [::]:*', 'listener', [{ protocol: 'udp', address: null, port: 8472 }]],
  ['hostname; hostname -I', 'w1\n10.0.0.5 fe80::1', 'host', [{ hostname: 'w1', addresses: ['10.0.0.5'] }]],
  ['date', 'Tue 09 Mar 2021 04:31:12 PM CET', 'host', [{ clock: '2021-03-09T15:31:12.000Z' }]],
  ['date', 'Tue Mar  9 16:31:12 CST 2021', 'host', [{ localClock: { time: '2021-03-09T16:31:12.000Z', zone: 'CST' } }]],
  ['timedatectl', '  Universal time: Tue 2021-03-09 16:31:12 UTC\nSystem clock synchronized: no', 'host', [{ clock: '2021-03-09T16:31:12.000Z', clockSynchronised: false }]],
  ['hostnamectl', ' Static hostname: w1\n  Kernel: Linux 6.1.0-9', 'host', [{ hostname: 'w1', kernel: '6.1.0-9' }]],
  ['uptime', ' 16:32:05 up 2 days,  3:04,  1 user,  load average: 0.3, 0.4, 0.2', 'host', [{ uptimeSeconds: 183840 }]],
  ['grep . /proc/sys/net/ipv4/conf/*/rp_filter', '/proc/sys/net/ipv4/conf/flannel.1/rp_filter:2\n/proc/sys/net/ipv4/conf/veth12/rp_filter:1', 'setting', [setting('sysctl', 'net.ipv4.conf.flannel/1.rp_filter', '2', { running: true })]],
  ['cat /etc/sysctl.d/k8s.conf', 'net.ipv4.ip_forward=1', 'setting', [{ value: '1', running: false }]],
  ['sysctl net.bridge.bridge-nf-call-iptables', 'sysctl: cannot stat /proc/sys/net/bridge/bridge-nf-call-iptables: No such file or directory', 'module', [{ name: 'br_netfilter', present: false }]],
  ['free -h', 'Swap:  2.0Gi  0B  2.0Gi', 'swap', [{ active: true }]],
  ['swapon --show', '', 'swap', [{ active: false }]],
  ['df -h', 'Filesystem Size Used Avail Use% Mounted on\n/dev/sda1 20G 19G 1.0G 95% /\n/dev/loop0 56M 56M 0 100% /snap/core', 'disk', [{ mount: '/', usedPercent: 95, freeBytes: 2 ** 30 }]],
  ['cat /var/run/flannel/subnet.env', 'cat: /var/run/flannel/subnet.env: No such file or directory', 'file', [{ path: '/run/flannel/subnet.env', exists: false }]],
  ['ls /etc/cni/net.d', 'The folder is empty', 'file', []],
  ['systemctl is-active kubelet docker', 'activating\nfailed', 'service', [{ unit: 'kubelet', state: 'starting' }, { unit: 'docker', state: 'failed' }]],
  ['systemctl show kubelet', 'ActiveState=activating\nSubState=auto-restart', 'service', [{ unit: 'kubelet', state: 'restarting' }]],
  ['docker ps -a', '0123456789ab  5d1c  "etcd --a"  2 minutes ago  Exited (1) 1 minute ago  k8s_etcd_etcd-w1_kube-system_ab12_7', 'container', [{ program: 'etcd', running: false, attempts: 7 }]],
  ['blkid', '/dev/sr0: UUID="2020" LABEL="config-2" TYPE="iso9660"', 'configDrive', [{ present: true }]],
  ['rsync -e ssh /run/flannel/subnet.env root@w2:/run/flannel/', '', 'fileCopy', [{ file: '/run/flannel/subnet.env', to: 'w2' }]],
  ['ansible w2 -m copy -a "src=subnet.env dest=/run/flannel/"', '', 'fileCopy', [{ file: '/run/flannel/subnet.env', to: 'w2' }]],
  ['ps -ef | grep kubelet', `${PS} /usr/bin/kubelet --cgroup-driver=systemd --cgroup-driver cgroupfs\n${PS} grep kubelet --node-ip=1`, 'setting', [setting('kubelet', 'cgroup-driver', 'cgroupfs', { running: true })]],
  ['ps -ef', `${PS} kube-controller-manager --allocate-node-cidrs=true --cluster-cidr=10.2+`, 'program', []],
  ['systemctl cat etcd', '# /etc/systemd/system/etcd.service\n[Service]\n\nExecStart=/usr/bin/etcd \\\n\n --name $(hostname -s) \\\n\n --data-dir /d', 'program', [{ program: 'etcd', host: 'w1', flags: { 'data-dir': '/d' } }]],
  ['cat proxy.conf', '[Service]\nEnvironment="HTTP_PROXY=http://bob:pw@p:3128" "NO_PROXY=a,b"', 'setting', [setting('proxy', 'http-proxy', 'http://p:3128'), setting('proxy', 'no-proxy', 'a,b')]],
  ['cat /etc/kubernetes/kubelet.env', 'KUBELET_ARGS="--v=2 \\\n--node-ip=10.0.0.5"', 'setting', [setting('kubelet', 'node-ip', '10.0.0.5')]],
  ['cat /etc/sysconfig/flanneld', 'FLANNEL_ETCD="http://127.0.0.1:2379"\n#FLANNEL_ETCD_KEY="/a"\nFLANNEL_OPTIONS="-iface=eth1"', 'setting', [setting('flanneld', 'etcd-endpoints', 'http://127.0.0.1:2379'), setting('flanneld', 'iface', 'eth1')]],
  ['cat /etc/containerd/config.toml', 'disabled_plugins = [\n  "cri",\n]\n[plugins.cri.runtimes.runc.options]\nSystemdCgroup = true\n[plugins.cri.runtimes.kata.options]\nSystemdCgroup = false', 'setting', [setting('containerd', 'disabled-plugins', 'cri'), setting('containerd', 'cgroup-driver', 'systemd')]],
  ['cat /etc/crio/crio.conf', '[crio.runtime]\ncgroup_manager = "systemd"', 'setting', [setting('crio', 'cgroup-driver', 'systemd')]],
  ['cat /etc/docker/daemon.json', '{ "exec-opts": ["native.cgroupdriver=systemd"] }', 'setting', [setting('docker', 'cgroup-driver', 'systemd')]],
  ['cat /etc/rancher/rke2/config.yaml', 'token: hunter2\ncni:\n- multus\n- canal\nkubelet-arg:\n  - max-pods=250', 'setting', [setting('kubelet', 'max-pods', '250'), setting('rke2', 'cni', 'multus,canal')]],
  ['cat cloud.conf', '[Global]\npassword=hunter2\n[Metadata]\nsearch-order = "configDrive"', 'setting', [setting('cloud', 'search-order', 'configDrive'), setting('cloud', 'provider', 'openstack')]],
  ['cat /etc/kube-flannel/net-conf.json', '{"Network": "10.2.0.0/16", "Backend": {"Type": "vxlan"}}', 'flannelConfig', [{ networks: ['10.2.0.0/16'], backend: 'vxlan' }]],
  ['cat /etc/haproxy/haproxy.cfg', 'frontend api\n  bind :6443\n  default_backend cp\nbackend cp\n  server a 10.0.0.1:6443 check\n  #server b 10.0.0.2:6443', 'balancer', [{ name: 'api', binds: ['*:6443'], backends: ['10.0.0.1:6443'] }]],
  ['cat /etc/nginx/nginx.conf', 'stream {\n upstream cp { server 10.0.0.1:6443; }\n server {\n listen 6443;\n proxy_pass cp;\n }\n}', 'balancer', [{ name: 'cp', binds: ['*:6443'], backends: ['10.0.0.1:6443'] }]],
  ['kubeadm certs check-expiration', 'etcd-peer  Jan 09, 2024 11:26 UTC  <invalid>  etcd-ca  no', 'certificate', [{ name: 'etcd-peer', notAfter: '2024-01-09T11:26:00.000Z' }]],
] as const;
