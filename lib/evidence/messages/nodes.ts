import type { Message } from './message';

/** A quotation mark, behind the backslashes of any number of nested messages. */
const QUOTE = String.raw`\\{0,3}["']`;
const NAME = String.raw`[\w.-]{1,253}`;
const VERSION = String.raw`v?\d+\.\d+(?:\.\d+)?`;

/** In these patterns a plain `"` stands for any such mark. */
const quoted = (...parts: string[]) => new RegExp(parts.join('').replaceAll('"', QUOTE));

const LIFE_MESSAGES = [
  {
    type: 'kubelet-not-configured',
    clues: ['/var/lib/kubelet/config.yaml', 'unable to load client CA file'],
    pattern: /(?:config\.yaml|ca\.crt): no such file or directory/,
  },
  {
    type: 'kubelet-exited',
    clues: [
      'ailed to run Kubelet',
      'ailed to run kubelet',
      'failed to parse kubelet flag',
      'Failed to start ContainerManager',
      'failed to create kubelet',
      'failed to validate kubelet',
      'ailed to load kubelet config',
      'ailed to load Kubelet config',
    ],
  },
  { type: 'kubelet-exited', clues: ['"command failed"', 'unknown flag: --'], program: 'kubelet' },
  { type: 'kubelet-exited', clues: ['level=fatal'], program: 'k3s' },
  { type: 'kubelet-exited', clues: ['level=fatal'], program: 'rke2' },
  // Its last words in full, where neither systemctl nor a pager has cut the line.
  {
    type: 'kubelet-gave-reason',
    clues: ['failed to run Kubelet: ', 'failed to parse kubelet flag: '],
    pattern: /^(?!.*(?:\.\.\.|…|>$)).*?(?:Kubelet: .{60}|flag: .{20})/,
  },
  // systemd says "Started kubelet: …" or "Started kubelet.service" at every attempt; the kubelet only once it is up.
  {
    type: 'kubelet-started',
    clues: ['Started kubelet', 'Successfully registered node', 'was previously registered'],
    pattern: /Started kubelet(?:"|$| v\d)|registered/,
  },
  // Only a kubelet that is up has pods to work on.
  { type: 'kubelet-started', clues: ['operationExecutor.', 'SyncLoop ', 'Observed pod startup duration'] },
  { type: 'kubelet-started', clues: ['The kubelet is healthy after'] },
  { type: 'node-registered', clues: ['Successfully registered node', 'was previously registered'] },
  { type: 'node-registering', clues: ['Attempting to register node', 'Unable to register node'] },
  {
    type: 'node-registering',
    clues: ['Error getting node', 'Error getting the current node'],
    pattern: /not found/,
  },
  {
    type: 'kubeadm-kubelet-silent',
    clues: ["kubelet isn't running or healthy", 'The kubelet is not healthy after', ':10248/healthz'],
    pattern: /isn't running|not healthy|HTTP call equal to/,
  },
  {
    type: 'unit-failed',
    clues: [
      '.service: Failed with result',
      '.service entered failed state',
      'ain process exited, code=exited',
    ],
    pattern: /(?:^|\s)(kubelet|k3s|k3s-agent|rke2-server|rke2-agent|flanneld|etcd)\.service(?!.*status=0\/)/,
  },
] as const satisfies readonly Message[];

const STARTUP_MESSAGES = [
  {
    type: 'version-announced',
    clues: ['"Kubelet version" kubeletVersion=', 'msg="starting containerd"'],
    pattern: new RegExp(`(kubelet|containerd)(?:Version|".{0,80} version)="?(?<version>${VERSION})`),
  },
  { type: 'kubeadm-swap-warning', clues: ['[WARNING Swap]'] },
  {
    type: 'swap-refused',
    clues: ['unning with swap on is not supported', '[ERROR Swap]'],
    pattern: /^(?!.*\[WARNING Swap\])/,
  },
  {
    type: 'cgroup-drivers-differ',
    clues: ['is different from docker cgroup driver'],
    pattern: quoted(String.raw`from (?<runtime>docker) cgroup driver: "?(?<driver>systemd|cgroupfs)`),
  },
  // A runtime on one driver was handed a cgroup's name in the other's form.
  {
    type: 'cgroup-parent-not-slice',
    clues: [
      'expected cgroupsPath to be of format',
      'cgroup-parent for systemd cgroup',
      'did not receive slice as parent',
    ],
    pattern: /(?<docker>cgroup-parent for)|(?<crio>did not receive)|kubepods/,
  },
  { type: 'cgroup-parent-is-slice', clues: ['cgroupfs cgroup manager, but received systemd slice'] },
  { type: 'sandbox-changed', clues: ['Pod sandbox changed, it will be killed'] },
  {
    type: 'cri-unimplemented',
    clues: [
      'unknown service runtime.v1',
      'CRI v1 runtime API is not implemented',
      'CRI v1 image API is not implemented',
    ],
    pattern:
      /^(?=(?:.*?(?<socket>containerd|cri-dockerd|crio)\.sock)?)(?=(?:.*?(?<kubelet>run Kubelet))?)(?=(?:.*?runtime\.(?<alpha>v1alpha2))?)/,
  },
  {
    type: 'kubelet-flag-unknown',
    clues: ['failed to parse kubelet flag'],
    pattern: /unknown flag: --([\w-]{1,80})/,
  },
  {
    type: 'kubelet-flag-unknown',
    clues: ['unknown flag: --'],
    pattern: /unknown flag: --([\w-]{1,80})/,
    program: 'kubelet',
  },
  {
    type: 'kubelet-dockershim-asked',
    clues: ['unsupported CRI runtime'],
    pattern: /unsupported CRI runtime: .{1,30}only/,
  },
  { type: 'flag-unknown', clues: ['unknown flag: --'], pattern: /unknown flag: --([\w-]{1,80})/ },
  {
    type: 'kubelet-cert-expired',
    clues: [
      'bootstrap client certificate',
      'Current certificate is expired',
      'currently active client certificate has expired',
    ],
    pattern: /^(?!.*kubelet-serving)(?:.*?(?<starting>bootstrap client))?.*?(?:is|has) expired/,
  },
  {
    type: 'kubelet-bootstrap-missing',
    clues: ['unable to load bootstrap kubeconfig'],
    pattern: /no such file/,
  },
  {
    type: 'kubelet-unauthorized',
    clues: ['Unauthorized', 'system:anonymous'],
    pattern: /Unable to register node|[Ff]ailed to (?:list \*v1\.Node|ensure (?:node )?lease)/,
  },
  {
    type: 'kubeadm-kubelet-newer',
    clues: ['kubelet version is higher than the control plane'],
    pattern: quoted(
      `Kubelet version: "(?<own>${VERSION}).{0,60}?Control plane version: "(?<cluster>${VERSION})`,
    ),
  },
  {
    type: 'kubeadm-kubelet-older',
    clues: ['is lower than kubeadm can support'],
    pattern: quoted(`Kubelet version "(?<own>${VERSION})`),
  },
  {
    type: 'kubeadm-cluster-too-old',
    clues: ['kubeadm only supports deploying clusters with'],
    pattern: new RegExp(`Current version: (?<cluster>${VERSION})`),
  },
  // kubeadm asked for the kubelet settings of its own release, which this cluster has never had.
  {
    type: 'kubeadm-release-unknown',
    clues: ['kubelet-config-1.'],
    pattern: quoted(
      String.raw`configmaps "kubelet-config-(?<own>1\.\d+)" is forbidden: User "system:bootstrap`,
    ),
  },
] as const satisfies readonly Message[];

const IDENTITY_MESSAGES = [
  {
    type: 'node-name-refused',
    clues: ['with the same name as the requesting node'],
    pattern: quoted(`"(?<wanted>${NAME})" is forbidden: User "system:node:(?<granted>${NAME})"`),
  },
  {
    type: 'node-name-refused',
    clues: ['is not allowed to modify node', 'cannot modify node', 'only its own Node object'],
    pattern: quoted(
      `node "?(?<granted>${NAME})"? (?:(?:is not allowed to|cannot) modify node|cannot read) "?(?<wanted>${NAME})`,
    ),
  },
  {
    type: 'kubeadm-node-exists',
    clues: ['already exists in the cluster'],
    pattern: quoted(`a Node with name "(?<wanted>${NAME})"`),
  },
  {
    type: 'own-address-missing',
    clues: ['bind: cannot assign requested address'],
    pattern: /listen tcp[46]? \[?([\da-f.:]{3,45}?)\]?:(?:2379|2380|6443|10250): bind/,
  },
  {
    type: 'own-address-missing',
    clues: ["not found in the host's network interfaces"],
    pattern: quoted(String.raw`[Nn]ode IP: "([\da-f.:]{3,45})" (?<kubelet>not found)`),
  },
  {
    type: 'rancher-peer-url-changed',
    clues: ['not a member of the etcd cluster'],
    pattern:
      /Found \[(?=(?:[^\]]{0,1000} )?([\w.-]{1,253})=https:\/\/(?<before>[\d.]{7,15}):2380[^\]]{0,1000}\], expect: \1=https:\/\/(?<now>[\d.]{7,15}))/,
  },
] as const satisfies readonly Message[];

const MACHINE_MESSAGES = [
  // The kernel gives the same error for too many inotify watches or cgroups, and a pod's volume may be another disk.
  {
    type: 'disk-write-failed',
    clues: ['o space left on device'],
    pattern:
      /^(?!.*(?:inotify|watch|\/sys\/fs\/cgroup|kubernetes\.io~(?:csi|nfs|local))).*?(?:(\/var\/(?:lib\/(?:kubelet|containerd|containers|docker|etcd|rancher)|log\/pods))|member\/(?:wal|snap)|Raft hard state|wal: |failed to (?:pull and unpack|register layer|extract layer))/,
  },
  {
    type: 'disk-pressure',
    clues: ['ephemeral-storage', 'nodefs', 'imagefs', 'inodes', 'DiskPressure'],
    pattern:
      /must evict pod|attempting to reclaim|node was low on resource|NodeHasDiskPressure|(?:node had condition|nodeCondition)\W{1,5}DiskPressure/i,
  },
  { type: 'disk-pressure-ended', clues: ['NodeHasNoDiskPressure', 'able to reduce resource pressure'] },
  {
    type: 'etcd-clock-drift',
    clues: ['clock difference against peer'],
    pattern: /against peer ([\da-f]{8,16}) is too high \[(?<drift>[\d.hms]{1,40})/,
  },
  {
    type: 'etcd-clock-drift',
    clues: ['prober found high clock drift'],
    pattern: quoted(
      String.raw`remote-peer-id": ?"([\da-f]{8,16})".{0,40}?clock-drift": ?"(?<drift>[\d.hms]{1,40})`,
    ),
  },
  {
    type: 'token-from-future',
    clues: [
      'oken used before issued',
      'token is not valid yet',
      'token not valid yet',
      'token issued in the future',
    ],
  },
  {
    type: 'cloud-metadata-failed',
    clues: ['169.254.169.254', 'metadata.google.internal'],
    pattern:
      /(169\.254\.169\.254|metadata\.google\.internal)(?=(?:.*?(?<openstack>openstack))?).{0,300}(?:i\/o timeout|timed out|deadline exceeded|Timeout exceeded|no route to host|connection refused|network is unreachable|no such host)/,
  },
  // cloud-init and other programs ask that address too, and carry on without it.
  {
    type: 'cloud-provider-asked-metadata',
    clues: ['169.254.169.254', 'metadata.google.internal'],
    pattern:
      /^(?!.*(?:url_helper|util\.py|DataSource)).*?(?:cloud.?provider|meta_data\.json|instance|Get \S{0,12}\/\/[\d.]{15}\/latest\/meta-data)/i,
  },
  { type: 'cloud-controller-exited', clues: ['Cloud provider could not be initialized'] },
  { type: 'config-drive-missing', clues: ['nable to run blkid', 'by-label/config-2: no such file'] },
  {
    type: 'cloud-taint-untolerated',
    clues: ['node.cloudprovider.kubernetes.io/uninitialized'],
    pattern: /had (?:untolerated )?taint \{node\.cloudprovider/,
  },
] as const satisfies readonly Message[];

export const NODE_MESSAGES = [
  ...LIFE_MESSAGES,
  ...STARTUP_MESSAGES,
  ...IDENTITY_MESSAGES,
  ...MACHINE_MESSAGES,
] as const;
