import { quoteEvent, type Quote } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { canonicalIp, inAny, likelySubnet } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { podRanges } from './tunnel';

type Probe = Known<'probe' | 'podProbe'>;

const RESULTS: Record<Probe['result'], string> = {
  answered: 'answered',
  timeout: 'no answer',
  refused: 'connection refused',
  unreachable: 'no route to host',
  'too-large': 'too large',
};

export function quoteProbe({ origin, target, port, result }: Probe): Quote {
  const what = port === undefined ? `ping ${target}` : `TCP to ${target} port ${port}`;
  return {
    origin,
    subject: origin.host ?? 'A pod',
    text: `${what}: ${RESULTS[result]}`,
    mark: RESULTS[result],
  };
}

/** What a firewall does. A refusal comes from the host itself. */
export const isUnanswered = ({ result, bytes }: Probe): boolean =>
  bytes === undefined && (result === 'timeout' || result === 'unreachable');

export const pingOf = ({ facts }: Topology, target: string): Probe | undefined =>
  facts.all('probe').findLast((probe) => probe.protocol === 'icmp' && probe.target === target);

const USUAL_SERVICES = ['10.96.0.0/12', '10.43.0.0/16', '10.233.0.0/18'];

const addressesIn = memoise((topology: Topology) => {
  const { facts, machines } = topology;
  const neighbours = [
    ...facts
      .all('route')
      .flatMap(({ via, device = '' }) => (via && !/^(?:flannel|vxlan|cilium)/.test(device) ? via : [])),
    ...facts.all('bgpPeer').map(({ address }) => address),
    ...machines.all.flatMap(({ addresses }) => addresses),
  ];
  return {
    ranges: [...podRanges(topology), ...USUAL_SERVICES],
    pods: new Set(facts.all('pod').flatMap(({ ips = [] }) => ips)),
    lans: new Set(unique(neighbours).map(likelySubnet)),
  };
});

/** Tells a pod's or a Service's address from a host's, though the ranges may hold both. */
function isInCluster(topology: Topology): (host: string | undefined) => boolean {
  return (host = '') => {
    if (!canonicalIp(host) || topology.machines.knows(host)) return false;
    const { ranges, pods, lans } = addressesIn(topology);
    return pods.has(host) || (inAny(ranges, host) && !lans.has(likelySubnet(host)));
  };
}

function podProbes(topology: Topology): Probe[] {
  const { facts, machines } = topology;
  const isInside = isInCluster(topology);
  return [
    ...facts.all('probe').filter(({ target }) => isInside(target)),
    ...facts.all('podProbe').filter(({ target }) => !machines.knows(target)),
  ];
}

/** Signs that pods, or the Services before them, do not answer. */
export function podTrouble(topology: Topology): Quote[] {
  const isInside = isInCluster(topology);
  const events = topology.facts
    .all('event')
    .filter(
      ({ type, subject = '' }) =>
        type === 'dns-unanswered' || (type === 'dial-unanswered' && isInside(hostOf(subject))),
    );
  return [...podProbes(topology).filter(isUnanswered).map(quoteProbe), ...events.map(quoteEvent)].slice(0, 2);
}

/** Pods were seen to answer, and nothing that was seen fails. */
export function podsAnswer(topology: Topology): boolean {
  const isInside = isInCluster(topology);
  const answered = podProbes(topology).filter(
    ({ result, target }) => result === 'answered' && isInside(target),
  );
  return answered.length > 0 && podTrouble(topology).length === 0;
}
