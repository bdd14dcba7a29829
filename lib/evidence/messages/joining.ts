import type { Message } from './message';

const KUBEADM_MESSAGES = [
  {
    type: 'join-token-unsigned',
    clues: ['JWS sign', 'is invalid for this cluster'],
    pattern: /token id \\{0,3}["“']?([a-z\d]{6})\b/i,
  },
  { type: 'join-token-wrong', clues: ['failed to verify JWS signature'] },
  {
    type: 'join-token-malformed',
    clues: ['the bootstrap token is invalid', 'was not of the form', 'was not of form'],
    pattern: /token/,
  },
  {
    type: 'join-hash-unpinned',
    clues: ['are pinned', 'not pinned'],
    pattern: /public keys? \\{0,3}["“]?(sha256:[\da-f]{8,64})?/,
  },
  {
    type: 'join-hash-missing',
    clues: ['using token-based discovery without'],
    pattern: /^(?!.*WARNING)/,
  },
  {
    type: 'join-hash-malformed',
    clues: [
      'expected a 32 byte SHA-256 hash',
      'invalid discovery token CA certificate hash',
      'invalid public key hash',
    ],
  },
  {
    type: 'join-api-unreachable',
    clues: ['configmaps/cluster-info'],
    pattern:
      /https:\/\/([\w.:[\]-]{1,260})\/api\/v1\/namespaces\/kube-public\/(?!.*proxyconnect).{0,300}?(?<how>refused|no route to host|network is unreachable|timeout(?!=)|timed out|deadline exceeded|Timeout exceeded)/,
  },
  // When the last try is cut off by the deadline, kubeadm names neither the server nor the error.
  { type: 'join-api-unreachable', clues: ['cluster-info ConfigMap: client rate limiter Wait'] },
  {
    type: 'join-retried',
    clues: [
      'can only promote a learner member',
      'Failed to request cluster',
      'failed to request the cluster-info',
      'rpc not supported for learner',
    ],
    pattern: /(learner)|(cluster.info)/,
  },
  {
    type: 'join-discovered',
    clues: [
      'Cluster info signature and contents are valid and TLS',
      'Successfully established connection with API Server',
      '[preflight] Reading configuration from the',
    ],
  },
  {
    type: 'join-certs-unavailable',
    clues: [
      'kubeadm-certs',
      'download-certs',
      'error downloading certs',
      'error decoding secret data',
      'certificate key',
    ],
    pattern:
      /(?<gone>kubeadm-certs\\{0,3}"? is forbidden|kubeadm-certs\\{0,3}"? was not found|error downloading .{0,100}not found)|(?<wrong>message authentication failed|error decoding secret data)|(?<malformed>error decoding certificate key|invalid key size|certificate key must be|invalid certificate key size)/,
  },
  { type: 'join-certs-downloaded', clues: ['[download-certs] Saving the certificates'] },
  // The advice below it, "The cluster has a stable…", is printed for missing certificates too.
  { type: 'join-no-endpoint', clues: ['have a stable controlPlaneEndpoint'] },
  {
    type: 'join-completed',
    clues: ['This node has joined the cluster', 'Node join complete'],
  },
  { type: 'kubeadm-initialised', clues: ['has initialized successfully'], pattern: /Your Kubernetes/ },
  {
    type: 'kubeadm-reset',
    clues: [
      '[reset] Deleting files',
      '[reset] deleting files',
      '[reset] Deleting contents',
      '[reset] deleting contents',
    ],
  },
  {
    type: 'kubeadm-file-in-the-way',
    clues: ['already exists', 'is not empty'],
    pattern:
      /^(?!.*\[WARNING )(?:.*\[ERROR (?:File|Dir)Available-[\w.-]{1,200}\]: |\s*(?=\/etc\/kubernetes|\/var\/lib\/(?:etcd|kubelet)))(\/[\w./-]{1,200}) (?:already exists|is not empty)/,
  },
  {
    type: 'kubeadm-port-in-use',
    clues: [' is in use'],
    pattern: /(?:\[ERROR Port-\d{2,5}\]: |^\s*)Port (\d{2,5}) is in use/,
  },
  {
    type: 'kubelet-trusts-other-ca',
    clues: ['certificate signed by unknown authority'],
    pattern: /candidate authority certificate \\{0,3}"kubernetes/,
    program: 'kubelet',
  },
  {
    type: 'kubeadm-key-unknown',
    clues: ['unknown field'],
    pattern:
      /(?:kubeadm\.k8s\.io|k8s\.io.{0,60}Kube(?:let|Proxy)Configuration).{0,300}?unknown field \\{0,3}"([\w.[\]-]{1,100})/,
  },
] as const satisfies readonly Message[];

const PROXY_MESSAGES = [
  {
    type: 'proxy-used',
    clues: ['uses proxy'],
    pattern:
      /onnection to \\{0,3}"(?:https?:\/\/)?([\w.:/[\]-]{1,260})\\{0,3}" uses proxy \\{0,3}"(?<proxy>[^"\\\s]{1,300})/,
  },
  { type: 'proxy-used', clues: ['> CONNECT '], pattern: /> CONNECT ([\w.:[\]-]{1,260}:(?:6443|9345)) HTTP/ },
  // Go reports a proxy's refusal of CONNECT as the bare status text, which no API server's answer is.
  {
    type: 'proxy-refused',
    clues: [
      'proxyconnect tcp',
      ': Forbidden',
      ': Service Unavailable',
      ': Bad Gateway',
      ': Gateway Time',
      ': Proxy Authentication Required',
      ': Tunnel or SSL Forbidden',
    ],
    pattern:
      /(?:Get|Post|Put|Patch|Delete) \\{0,3}"?https:\/\/([\w.:[\]-]{1,260})\/(?:apis?\b|healthz|livez|readyz|version|cacerts|v1-(?:k3s|rke2)|containerLogs)[^\s"]{0,400}"?: (?:proxyconnect tcp|(?:Tunnel or SSL )?Forbidden|Service Unavailable|Bad Gateway|Gateway Time|Proxy Authentication Required)/,
  },
  {
    type: 'proxy-refused',
    clues: ['Unable to connect to the server: '],
    pattern:
      /to the server: (?:proxyconnect tcp|(?:Tunnel or SSL )?Forbidden|Service Unavailable|Bad Gateway|Gateway Time|Proxy Authentication Required)/,
  },
] as const satisfies readonly Message[];

const RANCHER_MESSAGES = [
  {
    type: 'rancher-flag-mismatched',
    clues: ['critical configuration mismatched'],
    pattern: /mismatched: ([\w.-]{1,80})/,
  },
  { type: 'rancher-config-mismatch', clues: ['critical configuration value mismatch'] },
  {
    type: 'rancher-password-rejected',
    clues: ['Node password rejected'],
  },
  {
    type: 'rancher-password-refused',
    clues: ['hash does not match', 'Node password validation failed'],
    pattern: /(?:for node|validation failed for) \\?['"]?([a-z\d][\w.-]{0,252})/i,
  },
  {
    type: 'rancher-cacerts-denied',
    clues: ['/cacerts: 40'],
    pattern: /https:\/\/([\w.:[\]-]{1,260})\/cacerts: 40[13]/,
  },
  {
    type: 'rke2-server-dialled',
    clues: ['rke2-agent-load-balancer'],
    pattern:
      /(?:Adding server to|Running|Updated) load balancer rke2-agent-load-balancer(?:: | default server: | \S{1,60} -> \[)([\w.-]{1,253}:\d{2,5})/,
  },
  { type: 'rke2-joining', clues: ['Starting rke2 ', 'rke2-agent-load-balancer'] },
  {
    type: 'rke2-joining',
    clues: ['failed to get CA certs', 'Node password rejected', 'critical configuration'],
    program: 'rke2',
  },
  { type: 'rancher-cacerts-failed', clues: ['failed to get CA certs'] },
  {
    type: 'rancher-up',
    clues: ['is up and running'],
    pattern: /(?:k3s|rke2)(?: agent)? is up and running/,
  },
] as const satisfies readonly Message[];

export const JOINING_MESSAGES = [...KUBEADM_MESSAGES, ...PROXY_MESSAGES, ...RANCHER_MESSAGES] as const;
