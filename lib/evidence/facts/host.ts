/** Facts about one host: the one that their origin names. */

export interface HostFact {
  hostname?: string;
  /** From `hostname -I` and the like, when no interface is named. */
  addresses?: string[];
  machineId?: string;
  productUuid?: string;
  bootId?: string;
  kernel?: string;
  os?: string;
  /** What its own clock said. */
  clock?: string;
  clockSynchronised?: boolean;
  uptimeSeconds?: number;
}

export interface InterfaceAddress {
  ip: string;
  subnet: string;
}

export interface LinkFact {
  name: string;
  up?: boolean;
  mtu?: number;
  mac?: string;
  /** Without link-local ones. Absent when the output shows no addresses, as that of `ip link`. */
  addresses?: InterfaceAddress[];
  vxlan?: { vni?: number; local?: string; device?: string; port?: number };
}

export interface RouteFact {
  /** A range; the default route is 0.0.0.0/0 or ::/0. */
  to: string;
  via?: string;
  device?: string;
  source?: string;
  /** "blackhole", "unreachable" and so on; absent for an ordinary route. */
  type?: string;
  /** Absent for the main table. */
  table?: string;
}

export interface RoutingRuleFact {
  priority: number;
  from?: string;
  table?: string;
}

export interface NeighbourFact {
  ip: string;
  device: string;
  /** Null when resolving it failed. */
  mac: string | null;
}

/** A tunnel's forwarding entry: frames for `mac` go to the host at `to`. */
export interface FdbFact {
  mac: string;
  device: string;
  to: string;
}

/** What a setting belongs to: the kernel, a program, or a cloud config. */
export type SettingArea =
  | 'sysctl'
  | 'kubelet'
  | 'containerd'
  | 'crio'
  | 'docker'
  | 'cri-dockerd'
  | 'k3s'
  | 'rke2'
  | 'flanneld'
  | 'etcd'
  | 'kube-apiserver'
  | 'kube-controller-manager'
  | 'cloud'
  | 'proxy';

/**
 * One allowlisted setting. A program's is named by its flag, without the dashes, wherever it was written:
 * `cgroupDriver`, `--cgroup-driver` and containerd's `SystemdCgroup` are all "cgroup-driver".
 */
export interface SettingFact {
  area: SettingArea;
  name: string;
  value: string;
  /** Read from the kernel or from a running process, rather than from a file. */
  running: boolean;
  /** The file, when the evidence names it. */
  file?: string;
}

/** A cluster program that runs. A whole listing shows that the others do not. */
export interface ProcessFact {
  program: string;
}

export interface ServiceFact {
  /** Without ".service". */
  unit: string;
  /** `restarting`: it has exited, and systemd is about to try again. `absent`: there is no such unit. */
  state?: 'active' | 'starting' | 'restarting' | 'failed' | 'inactive' | 'absent';
  enabled?: boolean;
}

/** The newest container of a control-plane program, from `crictl ps` or `docker ps`. */
export interface ContainerFact {
  program: string;
  running: boolean;
  attempts?: number;
}

/** A path that was listed, shown or reported missing. An observation is whole for the folder in its `scope`. */
export interface FileFact {
  path: string;
  exists: boolean;
}

/** A command in the evidence copied a file between hosts. An absent host is the one that ran it. */
export interface FileCopyFact {
  file: string;
  from?: string;
  to?: string;
}

export interface ListenerFact {
  protocol: 'tcp' | 'udp';
  /** Null when it listens on every address. */
  address: string | null;
  port: number;
  program?: string;
}

export interface ModuleFact {
  name: string;
  /** Loaded, or built into the kernel. */
  present: boolean;
}

export interface SwapFact {
  active: boolean;
}

export interface DiskFact {
  mount: string;
  usedPercent?: number;
  freeBytes?: number;
  inodesUsedPercent?: number;
}

export interface CertificateFact {
  /** Its path, or kubeadm's name for it. */
  name: string;
  notBefore?: string;
  notAfter?: string;
  /** Its subject alternative names. */
  names?: string[];
}

/** /run/flannel/subnet.env. */
export interface SubnetEnvFact {
  networks: string[];
  subnets: string[];
  mtu?: number;
}

export interface CniConfigFact {
  /** Its base name, when the evidence gives it. */
  file?: string;
  network?: string;
  /** The `type` of each plugin, in order. */
  plugins: string[];
  ipam?: string;
  subnets: string[];
  mtu?: number;
}

/** Whether a volume labelled config-2 is attached. */
export interface ConfigDriveFact {
  present: boolean;
}

/** One HAProxy or nginx frontend and the servers behind it, each as "host:port". */
export interface BalancerFact {
  program: 'haproxy' | 'nginx';
  name: string;
  binds: string[];
  backends: string[];
}

export interface BgpPeerFact {
  address: string;
  established: boolean;
  state: string;
}

/** A key in a kubeadm config file that its version does not have. */
export interface UnknownKubeadmKeyFact {
  /** Its path: "networking.podCidr". */
  key: string;
  kind?: string;
  apiVersion?: string;
}

/** Owns the evidence that no prompt, log prefix or folder gives a host for. */
export const UNNAMED_HOST = 'unnamed host';

/** A pod's log belongs to the node that the pod runs on. Until that is known, its host is this and the pod's name. */
export const POD_HOST_PREFIX = 'pod/';
