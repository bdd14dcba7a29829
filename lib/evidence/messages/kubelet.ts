import type { Message } from './message';
import { quoted } from './quoted';

const VERSION = String.raw`v?\d+\.\d+(?:\.\d+)?`;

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
      /^(?!.*Waiting for \w+ startup)(?=(?:.*?(?<socket>containerd|cri-dockerd|crio)\.sock)?)(?=(?:.*?(?<kubelet>run Kubelet))?)(?=(?:.*?runtime\.(?<alpha>v1alpha2))?)/,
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

export const KUBELET_MESSAGES = [...LIFE_MESSAGES, ...STARTUP_MESSAGES] as const;
