/** The attempts to reach the API that got no answer, and that nothing later has made good. */
import { hasNoEtcd } from '@/lib/topology/etcd/members';
import { holdsQuorum, storageComplaint } from '@/lib/topology/etcd/quorum';
import { unreachableJoins } from '@/lib/topology/joins/attempts';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { FailureCode } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { isApiPort } from '@/lib/knowledge/programs/patterns';
import { eventsOn } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { memoise } from '@/lib/util/memoise';
import { masterAt, mastersOf, servesApi } from './api-servers';

export interface ApiFailure {
  /** As "host:port". kubectl does not always say. */
  endpoint?: string;
  code: FailureCode;
  /** The machine that asked, when it is one of the cluster's. */
  from?: Machine;
  /** Plumbline itself asked. */
  live?: boolean;
  /** It answered, and blamed its storage. */
  storage?: boolean;
  quote: Quote;
}

const NO_ANSWER: FailureCode[] = ['dns', 'no-route', 'proxy', 'refused', 'timeout', 'reset', 'unavailable'];
const CODES: [RegExp, FailureCode][] = [
  [/refused/, 'refused'],
  [/route|unreachable/, 'no-route'],
  [/such host/, 'dns'],
  [/reset|EOF/, 'reset'],
  [/unable to handle/, 'unavailable'],
];

const codeOf = (how = '') => CODES.find(([words]) => words.test(how))?.[1] ?? 'timeout';

/** Where the API gave something. */
export const answersOf = memoise((facts: FactIndex): Origin[] => {
  const origins = new Set<Origin>();
  for (const kind of ['node', 'pod'] as const) for (const { origin } of facts.all(kind)) origins.add(origin);
  return [...origins];
});

/** The same host got through to the API further down. */
export const reachedSince = (facts: FactIndex, { origin }: Known<'event'>): boolean =>
  eventsOn(facts.host(origin.host ?? ''), 'api-reached').some((reached) => isLater(reached.origin, origin));

function contacts({ facts, machines }: Topology): ApiFailure[] {
  return facts.all('apiContact').flatMap(({ server, failure, askedFrom, origin }) => {
    if (!failure || !NO_ANSWER.includes(failure.code)) return [];
    return {
      endpoint: server.replace(/^https:\/\//, ''),
      code: failure.code,
      from: machines.find(askedFrom ?? ''),
      live: origin.line === undefined,
      quote: { origin, subject: server, text: failure.message },
    };
  });
}

/** Unless etcd is seen to work, or there is none to look at, etcd-quorum-lost reports this. */
function storage(topology: Topology): ApiFailure[] {
  const quote = storageComplaint(topology);
  if (!quote || !(hasNoEtcd(topology) || holdsQuorum(topology))) return [];
  return [
    {
      endpoint: quote.subject.replace(/^https:\/\//, ''),
      code: 'unavailable',
      live: true,
      storage: true,
      quote,
    },
  ];
}

/** Every kubelet logs refusals while a master boots, so a log counts only when nothing shows the API at work. */
function logged(topology: Topology): ApiFailure[] {
  const { facts, machines } = topology;
  const answers = answersOf(facts);
  const isServed = mastersOf(topology).some(({ facts }) => servesApi(facts));
  return facts.all('event').flatMap((event) => {
    const { type, origin, values: { endpoint, how, kubectl } = {} } = event;
    if (type !== 'api-request-failed' || reachedSince(facts, event)) return [];
    const isKubectls = kubectl !== undefined || !endpoint;
    // A host report holds its logs however old they are.
    const isCurrent = isKubectls
      ? !answers.some((answer) => isLater(answer, origin))
      : answers.length === 0 && !isServed && !origin.time && !origin.locator.startsWith('kubectl');
    return isCurrent
      ? { endpoint, code: codeOf(how), from: machines.named(origin.host), quote: quoteEvent(event) }
      : [];
  });
}

const joins = (topology: Topology): ApiFailure[] =>
  unreachableJoins(topology).map(({ endpoint, how, machine, event }) => ({
    endpoint,
    code: how ?? 'timeout',
    from: machine,
    quote: quoteEvent(event),
  }));

/** 8443 is also any web application's port, so elsewhere than on 6443 the target must be known as a master. */
function probes(topology: Topology): ApiFailure[] {
  const { facts, machines } = topology;
  if (answersOf(facts).length > 0) return [];
  return facts.all('probe').flatMap(({ target, port, result, origin }) => {
    const endpoint = `${target.includes(':') ? `[${target}]` : target}:${port}`;
    const from = machines.named(origin.host);
    if (result === 'answered' || !isApiPort(port) || !(port === 6443 || masterAt(topology, endpoint, from)))
      return [];
    return {
      endpoint,
      code: codeOf(result),
      from,
      quote: quoteHost(origin, `${endpoint}: ${result}`, result),
    };
  });
}

/** The most direct first. */
export const apiFailuresOf = (topology: Topology): ApiFailure[] =>
  [contacts, storage, joins, logged, probes].flatMap((source) => source(topology));
