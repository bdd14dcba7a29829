import type { Message } from './message';

/** A value that a line may or may not hold, anywhere before the error itself. */
const before = (part: string) => `(?=(?:.*?${part}(?=.*x509))?)`;

const KUBECTL =
  '(?<kubectl>Unable to connect to the server|server API group list|failed to download openapi)';

/**
 * What surrounds one of Go's certificate errors. `endpoint` is what was dialled; `client` is set when a server
 * refuses its caller's certificate, `grpc` when etcd's client library speaks, and `kubectl` when kubectl does.
 */
const CIRCUMSTANCES = [
  String.raw`(?:https://|connect to \{ ?|Addr\\?"?: ?\\?")(?!https?:|Addr)(?<endpoint>[\w[][\w.:[\]-]{0,260}[\w\]])`,
  '(?<client>Unable to authenticate the request|verify client|rejected connection)',
  '(?<grpc>authentication handshake failed)',
  KUBECTL,
]
  .map(before)
  .join('');

const TIME = String.raw`\d{4}-\d\d-\d\dT[\d:]{8}(?:Z|[+-]\d\d:\d\d)`;
const OUT_OF_DATE = 'certificate has expired or is not yet valid';

/** The limit's group comes before the clock's, so that a repeated line keeps its subject. */
const outOfDate = (side: string, limit: string) =>
  new RegExp(`^${CIRCUMSTANCES}.*?current time (?=${TIME} is ${side} (?<${limit}>${TIME}))(?<clock>${TIME})`);

/** `wanted` is the name that was dialled, and the subject; `names` are those that the certificate holds. */
const NAME_MISSING = [
  String.raw`^(?=.*?x509: .{0,1500}?(?:, not|none matched|wanted to match|validate certificate for) (?<wanted>[\w:][\w.:-]{0,252}\w))`,
  CIRCUMSTANCES,
  '(?:.*?certificate is valid for (?<names>.{1,1500}?), not )?',
].join('');

/** API servers and their balancers listen on 6443, 8443, 16443 and so on. metrics-server has 4443, NodePorts 3xxxx. */
const API_PORT = String.raw`(?:[5-9]|[12]\d)443`;
export const isApiPort = (port: number | undefined): boolean => new RegExp(`^${API_PORT}$`).test(`${port}`);

const API_REQUEST = String.raw`https://(?<endpoint>[\w.:[\]-]{1,260}:${API_PORT})/(?:api|version|openapi|healthz|livez)`;
const NO_ANSWER =
  '(?<how>refused|no route to host|network is unreachable|no such host|(?:i/o|handshake) timeout|Timeout exceeded|reset by peer|EOF)';
/** Probes, aggregated APIs and proxies fail in the same words, and kubeadm's discovery has a message of its own. */
const OTHER_REQUEST = 'probe|Probe|failing or missing response|proxyconnect|configmaps/cluster-info';

const STATIC_POD = 'kube-apiserver|kube-controller-manager|kube-scheduler|etcd';

export const CONTROL_PLANE_MESSAGES = [
  { type: 'x509-expired', clues: [OUT_OF_DATE], pattern: outOfDate('after', 'notAfter') },
  { type: 'x509-not-yet-valid', clues: [OUT_OF_DATE], pattern: outOfDate('before', 'notBefore') },
  // Before Go 1.14 the message does not say which, nor does a line that was cut short.
  {
    type: 'x509-time-invalid',
    clues: [OUT_OF_DATE],
    pattern: new RegExp(`^${CIRCUMSTANCES}.*?${OUT_OF_DATE}(?!: current time ${TIME} is \\w+ ${TIME})`),
  },
  {
    type: 'x509-name-missing',
    clues: [
      'x509: certificate is valid for',
      'is not valid for any names',
      'cannot validate certificate for',
    ],
    pattern: new RegExp(NAME_MISSING),
  },
  {
    type: 'certificates-renewed',
    clues: ['Done renewing certificates', 'serving the Kubernetes API renewed'],
  },
  {
    type: 'api-request-failed',
    clues: ['443/'],
    pattern: new RegExp(
      `^(?!.*(?:${OTHER_REQUEST}))(?=.*?${API_REQUEST}.{0,600}?${NO_ANSWER})(?:.*?${KUBECTL})?`,
    ),
  },
  // These of kubectl's errors do not name the server.
  {
    type: 'api-request-failed',
    clues: ['Unable to connect to the server: '],
    pattern:
      /^Unable to connect to the server: (?:net\/http: (?:TLS )?|unexpected |context )?(?<how>EOF|handshake timeout|request canceled|deadline exceeded)/,
  },
  // For an aggregated API, the request follows in brackets.
  {
    type: 'api-request-failed',
    clues: ['Error from server (ServiceUnavailable)'],
    pattern: /^Error from server .{0,60}(?<how>unable to handle) the request$/,
  },
  {
    type: 'api-reached',
    clues: [
      'Successfully registered node',
      'was previously registered',
      'it just became ready',
      'control plane components are healthy after',
      'API server is healthy after',
      'has initialized successfully',
      'upgraded successfully!',
      'SUCCESS! Your cluster was upgraded',
      '[apiclient] Found ',
      'This node has joined the cluster',
    ],
  },
  // kubeadm lists the Service's address, then the advertised one.
  {
    type: 'api-address-chosen',
    clues: ['apiserver serving cert is signed for'],
    pattern: /and IPs \[[\da-f.:]{2,45} ([\da-f.:]{2,45})/,
  },
  {
    type: 'api-port-taken',
    clues: ['[ERROR Port-', 'failed to create listener'],
    pattern: new RegExp(
      String.raw`(?:Port |failed to listen on \S{0,50}:)(${API_PORT})(?: is|:.*already) in use`,
    ),
  },
  {
    type: 'balancer-bind-failed',
    clues: ['cannot bind socket', 'bind() to '],
    pattern: new RegExp(
      String.raw`^(?!.*(?:assign requested|not available|ermission denied)).*?(?:(?:cannot bind socket.{0,50}?\[)|bind\(\) to )(?<bind>\S{0,50}:${API_PORT})(?<nginx> failed)?`,
    ),
  },
  {
    type: 'balancer-backend-down',
    clues: [
      'has no server available',
      ' is DOWN, reason: Layer',
      'no live upstreams',
      ') while connecting to upstream',
    ],
  },
  {
    type: 'static-pod-restarting',
    clues: ['restarting failed container='],
    pattern: new RegExp(
      String.raw`container=(?=(?:${STATIC_POD}) pod=([\w.-]{1,280})_kube-system)(?<program>\S+) pod=\k<program>-(?<node>[\w.-]{1,253})_kube`,
    ),
  },
  {
    type: 'manifest-unreadable',
    clues: ['process manifest file', 'process config file'],
    pattern: new RegExp(String.raw`manifests/(${STATIC_POD})\.ya?ml(?![\w.~])`),
  },
] as const satisfies readonly Message[];
