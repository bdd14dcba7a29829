import { ID, STORAGE } from './etcd-storage';
import type { Message } from './message';

/** etcd writes sentences up to 3.4 and JSON from 3.5, so most messages have two wordings. */
const ADDRESS = String.raw`(?:[\w.-]{1,253}|\[[\da-fA-F:]{2,45}\]):\d{1,5}`;
const CLIENT_ADDRESS = String.raw`(?:[\w.-]{1,253}|\[[\da-fA-F:]{2,45}\]):(?:2379|4001)\b`;
const PEER = String.raw`(?:peer |of member |failed to dial |(?:peer|remote-member)-id": ?")(?<peer>${ID})`;
const PEER_FAILED = [
  'health check for peer',
  'prober detected unhealthy status',
  'failed to reach the peer',
  'cannot get the version of member',
  'failed to get version',
  'peer became inactive',
  'failed to dial ',
];

/** A line that holds all of these, in any order. */
const holding = (...parts: string[]) => new RegExp(`^${parts.map((part) => `(?=.*?${part})`).join('')}`);
const field = (name: string, value: string) => `"${name}": ?"${value}"`;

const MEMBERSHIP = [
  {
    type: 'etcd-own-id',
    clues: ['starting member ', 'local-member-id', 'is starting a new election'],
    pattern: new RegExp(`(?:starting member |local-member-id": ?")(${ID})|(${ID}) is starting a new`),
  },
  {
    type: 'etcd-member-stored',
    clues: ['added member', 'added local member', 'updated member', 'update member'],
    pattern: new RegExp(
      String.raw`(?:member |-peer-id": ?")(${ID})(?: |", ?"[a-z-]{1,30}-urls": ?)\[(?<urls>.{1,600}?)\](?!:)`,
    ),
  },
  {
    type: 'etcd-member-removed',
    clues: ['removed member', ' removed from cluster'],
    pattern: new RegExp(`(?:removed member |removed-remote-peer-id": ?"|^Member +)(${ID})`),
  },
  {
    type: 'etcd-listens-for-peers',
    clues: ['listening for peers on', 'listen-peer-urls":'],
    pattern: /(?:listening for peers on |"listen-peer-urls": ?\[")(https?:\/\/[^\s"]{1,300})/,
  },
  {
    type: 'etcd-listens-for-clients',
    clues: ['client requests on ', 'serving client traffic'],
    pattern: new RegExp(`(?:client requests on (?:https?://)?|"address": ?")(${ADDRESS})`),
  },
] as const satisfies readonly Message[];

const PEERS = [
  {
    type: 'etcd-peer-silent',
    clues: PEER_FAILED,
    pattern: holding(
      PEER,
      `dial tcp (?<address>${ADDRESS}): (?:connect: |getsockopt: )?(?<cause>connection refused|no route to host|i/o timeout|connection timed out|network is unreachable|host is down)`,
    ),
  },
  {
    type: 'etcd-peer-active',
    clues: ['became active', 'TCP streaming connection with'],
    pattern: holding('(?:became active|established )', `(?:peer |with |peer-id": ?")(${ID})`),
  },
  // The bytes are the start of a TLS alert.
  {
    type: 'etcd-peer-wants-tls',
    clues: PEER_FAILED,
    pattern: holding(
      PEER,
      String.raw`(?:malformed HTTP response \\{0,3}"\\{1,4}x15|HTTP request to an HTTPS)`,
    ),
  },
  {
    type: 'etcd-peer-lacks-tls',
    clues: PEER_FAILED,
    pattern: holding(PEER, '(?:does not look like a TLS handshake|HTTP response to HTTPS|oversized record)'),
  },
  {
    type: 'etcd-peer-misnamed',
    clues: PEER_FAILED,
    pattern: holding(
      PEER,
      'x509: .{0,1500}?(?:, not|certificate for|wanted to match) (?<wanted>[\\w:][\\w.:-]{0,252}\\w)',
    ),
  },
  {
    type: 'etcd-caller-misnamed',
    clues: ['does not match any of DNSNames'],
    pattern: /tls: \\{0,3}"(?<wanted>[\da-f.:]{2,45})\\{0,3}" does not match/,
  },
  {
    type: 'etcd-other-cluster',
    clues: ['cluster ID mismatch: '],
    pattern: new RegExp(String.raw`(?:peer|remote)\[(?<peer>${ID})\]=(?<theirs>${ID}), local=(?<ours>${ID})`),
  },
  {
    type: 'etcd-other-cluster',
    clues: ['cluster ID mismatch (got'],
    pattern: new RegExp(`got (?<theirs>${ID}) want (?<ours>${ID})`),
  },
  {
    type: 'etcd-other-cluster',
    clues: ['cluster ID mismatch'],
    pattern: holding(
      field('remote-peer-(?:id|server-name)', `(?<peer>${ID})`),
      field('remote-peer-cluster-id', `(?<theirs>${ID})`),
      field('local-member-cluster-id', `(?<ours>${ID})`),
    ),
  },
] as const satisfies readonly Message[];

const LEADERSHIP = [
  { type: 'etcd-election', clues: ['is starting a new election at term'] },
  {
    type: 'etcd-vote-asked',
    clues: ['ote request to '],
    pattern: new RegExp(`sent (?:Msg(?:Pre)?Vote|vote) request to (${ID})`),
  },
  {
    type: 'etcd-leader-lost',
    clues: [
      ' lost leader ',
      'stepped down to follower since quorum',
      ' changed leader from ',
      'etcdserver: leader changed',
    ],
  },
  {
    type: 'etcd-no-leader',
    clues: [
      'etcdserver: no leader',
      'RAFT NO LEADER',
      '/health error; no leader',
      'serving /health false; no leader',
      'etcd cluster has no leader',
      'publish error: etcdserver: request timed out',
      'failed to publish local member to cluster through raft',
    ],
  },
  {
    type: 'etcd-serving',
    clues: [
      ' elected leader ',
      ' changed leader from ',
      ' became leader at term',
      'ready to serve client requests',
      'published local member to cluster',
      'published {Name:',
      'etcd data store connection OK',
    ],
  },
] as const satisfies readonly Message[];

const STARTING = [
  {
    type: 'etcd-name-not-listed',
    clues: ["couldn't find local name"],
    pattern: /local name \\{0,3}"([^"\\]{1,253})/,
  },
  {
    type: 'etcd-url-not-listed',
    clues: [
      '--initial-cluster has',
      '--initial-cluster must include',
      '--initial-advertise-peer-urls has',
      'advertise URLs of',
    ],
    pattern: /but missing from --initial-|must include \S{1,600} given|don't match in --initial-/,
  },
  { type: 'etcd-url-not-listed', clues: ['failed to resolve '], pattern: /to match --initial-cluster=/ },
  {
    type: 'etcd-list-not-the-clusters',
    clues: [
      'error validating peerURLs',
      'member count is unequal',
      'unmatched member while checking PeerURLs',
    ],
  },
  {
    type: 'etcd-founded-again',
    clues: ['has already been bootstrapped'],
    pattern: new RegExp(`member (${ID}) has`),
  },
] as const satisfies readonly Message[];

/** What etcd's clients say of it: API servers, kubeadm, flanneld, etcdctl and curl. */
const CLIENTS = [
  // A row of `kubectl get componentstatuses`, which gives no address for a member that is well.
  {
    type: 'etcd-component-healthy',
    clues: ['etcd-0 ', 'etcd-1 ', 'etcd-2 ', 'etcd-3 ', 'etcd-4 '],
    pattern: /^etcd-\d +Healthy/,
  },
  {
    type: 'etcd-request-failed',
    clues: ['etcdserver: request timed out', '[-]etcd failed', 'etcdserver: leader changed'],
  },
  {
    type: 'etcd-client-refused',
    clues: [':2379: ', ':4001: '],
    pattern: new RegExp(`dial tcp (${CLIENT_ADDRESS}): (?:connect: |getsockopt: )?connection refused`),
  },
  {
    type: 'etcd-client-refused',
    clues: ['connect to '],
    pattern: /connect to ([\w.-]{1,253})(?: port |:)2379\b.{0,40}(?:refused|Could(?:n't| not) connect)/,
  },
  {
    type: 'etcd-member-blocks-join',
    clues: ['failed to dial endpoint', 'failed to get etcd status for'],
    pattern: new RegExp(`(?:endpoint|status for) (https?://${ADDRESS})`),
  },
] as const satisfies readonly Message[];

export const ETCD_MESSAGES = [
  ...MEMBERSHIP,
  ...PEERS,
  ...LEADERSHIP,
  ...STARTING,
  ...STORAGE,
  ...CLIENTS,
  /** Made by the reader of `etcdctl member add`, which gives it the new member's `name` and all `members`. */
  { type: 'etcd-member-announced', clues: [] },
] as const satisfies readonly Message[];
