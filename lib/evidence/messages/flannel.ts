import type { Message } from './message';

const NO_CONFIG = [
  'failed to retrieve network config',
  'Failed to retrieve network config',
  "Couldn't fetch network config",
] as const;

export const FLANNEL_MESSAGES = [
  { type: 'flannel-uses-kubernetes', clues: ['Kubernetes Subnet Manager', 'Starting kube subnet manager'] },
  { type: 'flannel-uses-etcd', clues: ['Etcd Local Manager'] },
  { type: 'flannel-etcd-prefix', clues: ['etcdPrefix:'], pattern: /etcdPrefix:(\/\S{1,200})/ },
  {
    type: 'flannel-etcd-unreachable',
    clues: NO_CONFIG,
    pattern: /dial tcp (\S{1,80}?): |etcd cluster is unavailable(?!.*dial tcp)|deadline exceeded/,
  },
  // etcd names the first folder of the key's path that it lacks.
  { type: 'flannel-no-v2-config', clues: NO_CONFIG, pattern: /100: Key not found \((\/[^)]{0,200})\)/ },
  { type: 'flannel-no-v3-config', clues: ['flannel config not found in etcd store'] },
  { type: 'flannel-no-v2-api', clues: NO_CONFIG, pattern: /response is invalid json|404 page not found/ },
  {
    type: 'flannel-network-excludes-node',
    clues: ['specified in the flannel net config'],
    pattern:
      /subnet \\?"(?<network>[\da-f.:/]{4,50})\\?" specified .{0,60}?contain \\?"(?<podCidr>[\da-f.:/]{4,50})\\?"/,
  },
  {
    type: 'flannel-interface',
    clues: ['Using interface with name'],
    pattern: /with name (?<device>[\w.-]{1,32}) and (?:ipv4 )?address (?<ip>[\d.]{7,15})/,
  },
  {
    type: 'flannel-endpoint',
    clues: ['external address', 'as external endpoint'],
    pattern: /external address to interface address \(([\d.]{7,15})\)|Using ([\d.]{7,15}) as external/,
  },
  { type: 'flannel-backend', clues: ['Found network config'], pattern: /Backend type: ([\w-]{1,20})/ },
  {
    type: 'flannel-vxlan',
    clues: ['VXLAN config: '],
    pattern: /VXLAN config: (?=VNI=(?<vni>\d{1,8}) Port=(?<port>\d{1,5}))/,
  },
  {
    type: 'flannel-ignores-backend',
    clues: ['gnoring non-'],
    pattern:
      /gnoring non-(?<own>[\w-]{1,20}) (?:v4)?[Ss]ubnet(?:\((?<subnet>[\d./]{9,18})\))?.{0,80}?type=(?<other>[\w-]{1,20})/,
  },
  { type: 'flannel-started', clues: ['Wrote subnet file to', 'Wrote flannel subnet file to'] },
  {
    type: 'subnet-env-missing',
    clues: ['/run/flannel/subnet.env'],
    pattern:
      /open \/run\/flannel\/subnet\.env: no such file|Timeout when waiting for file \/run\/flannel\/subnet\.env/,
  },

  {
    type: 'vxlan-unsupported',
    clues: ['peration not supported'],
    pattern:
      /(?:Error registering network|flannel exited|failed to register flannel network|VXLAN init|Failed to (?:initialize|create) VXLAN backend)(?!.*(?:[Ww]ire[Gg]uard|ipip|iptables)).{0,120}peration not supported|(?:VXLAN tunnel device|vxlan (?:tunnel )?device|vxlan\.calico|cilium_vxlan).{0,200}peration not supported/,
  },
  {
    type: 'vxlan-port-taken',
    clues: ['ddress already in use'],
    pattern:
      /(?:(flannel(?:-v6)?\.\d{1,8}|cilium_vxlan|vxlan(?:-v6)?\.calico)\b|VXLAN tunnel device|vxlan (?:tunnel )?device(?!.*cilium_vxlan)|Error registering network|flannel exited)(?!.*(?:listen (?:tcp|udp)|flannel(?:-v6)?\.\d)).{0,200}ddress already in use/,
  },
  {
    type: 'vxlan-port-taken',
    clues: ['RTNETLINK answers: Address already in use'],
    pattern: /subsys=(?:daemon|datapath-loader)/,
  },
  {
    type: 'next-hop-off-link',
    clues: ['Error adding route to', 'Error recovering route to'],
    pattern:
      /(?:via|Gw:|\/\d{1,3}:) (?<peer>[\da-f.:]{3,45})[\s,:].{0,120}?(?:network is unreachable|invalid gateway)/i,
  },
  {
    type: 'next-hop-off-link',
    clues: ['must be directly reachable'],
    pattern: /route to destination (?<peer>[\da-f.:]{3,45}) contains gateway (?<gateway>[\da-f.:]{3,45})/,
  },
  {
    type: 'default-route-missing',
    clues: ['nable to find default route', 'no default routes found', 'select an IP from default routes'],
  },
  // Only programs on the host's network: a pod's own table may be the one that lacks the route.
  {
    type: 'api-unroutable',
    clues: ['create SubnetManager', 'clusterinformations', 'k8s api-server', '[kube-peers]'],
    pattern: /dial tcp ([\d.]{7,15}):443: \w{1,12}: network is unreachable/,
  },
  {
    type: 'forwarding-off',
    clues: ['/proc/sys/net/ipv4/ip_forward contents are not set to 1', 'IPv4 forwarding is disabled'],
  },
  {
    type: 'bridge-filter-required',
    clues: [
      'bridge-nf-call-iptables contents are not set to 1',
      'bridge-nf-call-iptables does not exist',
      'Failed to check br_netfilter',
    ],
  },
  {
    type: 'bridge-filter-absent',
    clues: ['net/bridge', 'net.bridge.bridge-nf'],
    pattern: /net[./]bridge\b\S{0,40}(?: for reading)?:? (?:[Nn]o such file|is an unknown key)/,
  },
  {
    type: 'vxlan-not-installed',
    clues: ['odule vxlan not found', 'CONFIG_VXLAN is not set', 'CONFIG_VXLAN: missing'],
  },
  {
    type: 'vxlan-built-in',
    clues: ['CONFIG_VXLAN', 'vxlan.ko'],
    pattern: /CONFIG_VXLAN(?:=y|: enabled$)|^kernel\/\S{1,60}\/vxlan\.ko$/,
  },
  {
    type: 'networkmanager-took-device',
    clues: ['dhcp4 (', 'device ('],
    pattern:
      /dhcp4 \(([\w.-]{1,32})\): activation|device \(([\w.-]{1,32})\): state change: \S{1,20} -> (?!unmanaged).{0,80}(?:sys-iface-state|managed-type): '(?:managed|full)'/,
  },
  {
    type: 'device-missing',
    clues: ['" does not exist', 'Cannot find device', 'Device not found'],
    pattern: /[Dd]evice "([\w.-]{1,32})"|^([\w.-]{1,32}): error fetching interface/,
  },
  // No program says these two: typed commands give them.
  { type: 'network-restarted', clues: [] },
  { type: 'device-deleted', clues: [] },
] as const satisfies readonly Message[];
