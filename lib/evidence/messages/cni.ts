import type { Message } from './message';

/** Each layer that passes an error on escapes its quotes again. */
const QUOTE = String.raw`\\{0,15}["'“”]?`;
const IP = String.raw`(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}(?::[\da-f]{0,4}){2,7})`;
const CIDR = String.raw`${IP}/\d{1,3}`;
const NAME = String.raw`[A-Za-z\d](?:[\w.-]{0,251}[A-Za-z\d])?`;
const MAC = String.raw`[\da-f]{2}(?::[\da-f]{2}){5}`;

const pattern = (parts: TemplateStringsArray, ...values: string[]) =>
  new RegExp(String.raw(parts, ...values));

const ADDRESS_MESSAGES = [
  {
    type: 'ipam-range-full',
    clues: ['no IP addresses available in range set', 'no IP addresses available in network'],
    pattern: pattern`available in (?:range set: (?<first>${IP})-(?<last>${IP}))?`,
  },
  {
    type: 'pod-cidr-missing',
    clues: ['pod cidr not assigned'],
    pattern: pattern`(?:node ${QUOTE}(?<node>${NAME})${QUOTE} )?pod cidr not assigned`,
  },
  {
    type: 'pod-cidr-missing',
    clues: ['PodCIDR not set for node', 'no podCidr for node', 'PodCIDR is empty for Node'],
    pattern: pattern`(?:not set|podCidr|is empty) for [Nn]ode(?::? (?<node>${NAME}))?`,
  },
  { type: 'cilium-lacks-ipv4-range', clues: ['required IPv4 PodCIDR not', 'required IPv4 pod CIDR not'] },
  {
    type: 'ipv6-pod-cidr-missing',
    clues: ['required IPv6 PodCIDR not', 'required IPv6 pod CIDR not', 'IPv6 PodCIDR of the'],
    pattern: pattern`required IPv6|<nil>${QUOTE} IPv6 PodCIDR of the ${QUOTE}(?<node>${NAME})`,
  },
  {
    type: 'ipv6-pod-cidr-missing',
    clues: ['Creating the node lease for IPv6'],
    pattern: /PodCIDRs: \[[\d./]{9,18}\]/,
  },
  {
    type: 'pod-cidrs-exhausted',
    clues: ['CIDRNotAvailable', 'no remaining CIDRs left', 'failed to acquire lease: out of subnets'],
    pattern: pattern`Node (?<node>${NAME}) status is now: CIDRNotAvailable|no remaining CIDRs|out of subnets`,
  },
  {
    type: 'cilium-pool-full',
    clues: ['allocator full'],
    pattern: pattern`allocator full(?:.{0,200}\b(?:node-?[nN]ame|node)=${QUOTE}(?<node>${NAME}))?`,
  },
  {
    type: 'pod-cidr-assigned',
    clues: ['Set node PodCIDR', ' PodCIDR to '],
    pattern: pattern`Set node (?:PodCIDR${QUOTE} node=${QUOTE})?(?<node>${NAME})`,
  },
  {
    type: 'pod-cidr-held',
    clues: ['occupying it in CIDR map'],
    pattern: pattern`(?:Node | node=${QUOTE})(?<node>${NAME})(?: has CIDR |${QUOTE} podCIDRs?=\[?${QUOTE})(?<cidr>${CIDR})`,
  },
  {
    type: 'pod-cidr-out-of-range',
    clues: ['is out the range of cluster cidr'],
    pattern: pattern`(?:for node: (?<node>${NAME}): )?cidr (?<cidr>${CIDR}) is out the range of cluster cidr (?<range>${CIDR})`,
  },
] as const;

/** What a runtime reports of the plugins that it calls. A config that an earlier CNI left calls them too. */
const PLUGIN_MESSAGES = [
  {
    type: 'cni-uninitialised',
    // The kubelet's words only: containerd misses its config at every first start.
    clues: ['NetworkPluginNotReady', 'Unable to update cni config', 'Network plugin returns error'],
    // That row of a description is its Node's condition.
    pattern: /^(?!Ready\s+False\s)/,
  },
  {
    type: 'cni-initialised',
    clues: ['NodeReady', 'just became ready', 'Updated default CNI network name to '],
    pattern: /\bNodeReady\b|just became ready|network name to \w/,
  },
  {
    type: 'cni-plugin-not-found',
    clues: ['failed to find plugin'],
    pattern: pattern`failed to find plugin ${QUOTE}(?<plugin>[\w.-]{1,64})${QUOTE} in path \[(?<folders>[^\]]{1,500})\]`,
  },
  {
    type: 'bridge-address-differs',
    clues: ['already has an IP address different from'],
    pattern: pattern`(?<bridge>[\w.-]{1,15})${QUOTE} already has an IP address different from (?<wanted>${CIDR})`,
  },
  {
    type: 'pod-started',
    clues: ['Started container', 'Observed pod startup duration', 'returns sandbox id'],
    // Of Kubernetes events, only those that describe one pod start with their type.
    pattern: /^Normal {1,12}Started |Observed pod|returns sandbox/,
  },
  {
    type: 'plugin-of-calico-failed',
    clues: ['calico', 'error getting ClusterInformation'],
    pattern: pattern`plugin (?:type=)?${QUOTE}calico${QUOTE} (?:failed|name=|in path)|getting ClusterInformation: |stat /var/lib/calico/nodename`,
  },
  {
    type: 'plugin-of-cilium-failed',
    clues: ['cilium-cni', 'nable to connect to Cilium'],
    pattern: pattern`plugin (?:type=)?${QUOTE}cilium-cni${QUOTE} (?:failed|name=|in path)|connect to Cilium`,
  },
  {
    type: 'plugin-of-weave-failed',
    clues: ['weave-net', '127.0.0.1:6784/ip/'],
    pattern: pattern`plugin (?:type=)?${QUOTE}weave-net${QUOTE} (?:failed|name=|in path)|:6784/ip/`,
  },
  {
    type: 'plugin-of-flannel-failed',
    clues: ['flannel'],
    pattern: pattern`plugin (?:type=)?${QUOTE}flannel${QUOTE} (?:failed|name=|in path)`,
  },
  {
    type: 'plugin-of-calico-unauthorised',
    clues: ['error getting ClusterInformation: connection is unauthorized'],
  },
] as const;

/** A CNI's own agent says these, so each type starts with that CNI's name. */
const AGENT_MESSAGES = [
  {
    type: 'calico-logged',
    clues: [
      '] felix/',
      '] startup/',
      '] confd/',
      '] monitor-addresses/',
      'calico/node is not ready',
      'Calico node ',
    ],
    pattern:
      /\] (?:felix|startup|confd|monitor-addresses)\/\w|calico\/node is|Calico node (?:started|failed)/,
  },
  { type: 'flannel-logged', clues: ['failed to acquire lease: ', 'flannel exited: '] },
  { type: 'calico-started', clues: ['Calico node started successfully'] },
  {
    type: 'calico-address-detected',
    clues: ['Using autodetected IPv4 address on'],
    pattern: pattern`on interface (?<device>[\w.@:-]{1,32}): (?<address>${CIDR})`,
  },
  {
    type: 'calico-address-detected',
    clues: ['Using autodetected IPv4 address'],
    pattern: pattern`IPv4 address (?<address>${CIDR})(?: on (?:matching )?interface (?<device>${NAME}))?`,
  },
  {
    type: 'calico-address-taken',
    clues: ['is already using the IPv'],
    pattern: pattern`node ${QUOTE}(?<holder>${NAME})${QUOTE} is already using the IPv[46] address (?<address>${IP})`,
  },
  {
    type: 'calico-pool-full',
    clues: [
      'Assigned 0 out of',
      'IPAM allocated only 0',
      'pools are likely exhausted',
      'No IPs available in pools',
      'o configured Calico pools',
    ],
  },
  {
    type: 'bgp-not-established',
    clues: ['BGP not established with'],
    pattern: pattern`established with (${IP}(?:, ?${IP}){0,50})`,
  },
  {
    type: 'weave-name-collision',
    clues: ['peer names collision'],
    pattern: pattern`(?:(?<peers>(?<id>${MAC})\((?<local>${NAME})\)${QUOTE} and remote ${QUOTE}${MAC}\((?<remote>${NAME})\))${QUOTE} )?peer names collision`,
  },
  {
    type: 'weave-connected',
    clues: ['established fastdp', 'established sleeve', 'connection fully established'],
    pattern: pattern`${MAC}\((?<remote>${NAME})\)`,
  },
  {
    type: 'weave-range-overlaps',
    clues: ['overlaps with existing route'],
    pattern: pattern`Network (?<range>${CIDR}) overlaps with existing route (?<route>${CIDR})`,
  },
  {
    type: 'weave-logged',
    clues: ['cannot connect to ourself', 'Launch detected - using supplied peer list'],
  },
  {
    type: 'cilium-logged',
    clues: ['subsys=daemon', 'subsys=cilium-', 'subsys=datapath-loader', 'subsys=endpoint'],
  },
] as const;

export const CNI_MESSAGES = [
  ...ADDRESS_MESSAGES,
  ...PLUGIN_MESSAGES,
  ...AGENT_MESSAGES,
] as const satisfies readonly Message[];
