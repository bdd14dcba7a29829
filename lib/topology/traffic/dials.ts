import { isLater } from '@/lib/evidence/order';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { eventsOn } from '@/lib/topology/host';
import { unreachableJoins } from '@/lib/topology/joins/attempts';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { allStanding } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { isUnanswered, quoteProbe } from './symptoms';

/** The address or name that was dialled, and the line that shows the failure. */
export interface Dial {
  target: string;
  quote: Quote;
}

/** The tries to reach a port from another host that got no answer, and that no repair has followed. */
export function failedDials(topology: Topology, port: number): Dial[] {
  const { facts, machines } = topology;
  const at = (endpoint: string | undefined, quote: Quote) =>
    endpoint?.endsWith(`:${port}`) ? { target: hostOf(endpoint) ?? '', quote } : [];
  const probes = facts.all('probe').filter((probe) => probe.port === port);
  const dials = [
    ...probes.filter(isUnanswered).map((probe) => ({ target: probe.target, quote: quoteProbe(probe) })),
    ...unreachableJoins(topology).flatMap(({ endpoint, how, event }) =>
      how === 'refused' ? [] : at(endpoint, quoteEvent(event)),
    ),
    ...allStanding(facts, 'dial-unanswered', 'join-completed').flatMap((event) =>
      at(event.subject, quoteEvent(event)),
    ),
    ...facts
      .all('apiContact')
      .flatMap(({ server, failure, origin }) =>
        failure && /timeout|no-route/.test(failure.code)
          ? at(server, { origin, subject: 'API client', text: failure.message })
          : [],
      ),
  ];
  const isOver = ({ target, quote: { origin } }: Dial) =>
    [...facts.all('firewallChange'), ...eventsOn(facts.host(origin.host ?? ''), 'join-completed')].some(
      (repair) => isLater(repair.origin, origin),
    ) ||
    probes.some(
      (probe) => probe.target === target && probe.result === 'answered' && probe.origin.host === origin.host,
    );
  const isOwn = ({ target, quote }: Dial) =>
    isLoopbackHost(target) || machines.find(target)?.name === (quote.origin.host ?? '');
  return dials.filter((dial) => !isOver(dial) && !isOwn(dial));
}
