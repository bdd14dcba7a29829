import { KUBELET_MESSAGES } from './kubelet';
import type { Message } from './message';
import { quoted } from './quoted';

const NAME = String.raw`[\w.-]{1,253}`;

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

export const NODE_MESSAGES = [...KUBELET_MESSAGES, ...IDENTITY_MESSAGES, ...MACHINE_MESSAGES] as const;
