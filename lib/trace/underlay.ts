/** The network between two hosts, of which only probes tell. */
import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { Pings } from '@/lib/evidence/facts';
import { canonicalIp, contains, familyOf } from '@/lib/net/range';
import type { ProbeOutcome } from '@/lib/topology/links/link-evidence';
import { describePings, isAnswered, isFailure } from '@/lib/topology/links/measure-outcomes';
import { measurementsIn, type Measured } from '@/lib/topology/links/measurements';
import { isPresent } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { fails, passes, unknown, type End, type Judgement, type Leg } from './leg';

const OVERLAY_ANSWERED: ProbeOutcome[] = ['passed', 'full-size-untried', 'forwarding-unproved'];

function showPings(pings: Pings): string {
  const { target, bytes, rttMs } = pings;
  const time = rttMs === undefined ? '' : `, ${rttMs} ms`;
  return `ping ${target}${bytes ? ` with ${bytes} bytes` : ''}: ${describePings(pings)}${time}`;
}

const quoteProbes = ({ origin, underlay, overlay, fullSize }: Measured): Quote =>
  quoteHost(origin, [underlay, overlay, fullSize].filter(isPresent).map(showPings).join('\n'));

/** Pings that someone ran by hand, and that were answered. */
function pastedPings({ overPodNetwork }: Leg, from: End, to: End): Quote[] {
  const target = overPodNetwork ? to.block : to.underlay;
  return from.machine.facts
    .on('probe')
    .filter((probe) => probe.protocol === 'icmp' && probe.result === 'answered')
    .filter((probe) => target && canonicalIp(probe.target) && contains(target, probe.target))
    .map((probe) => quoteHost(probe.origin, showPings({ target: probe.target, result: 'answered' })));
}

/**
 * A ping goes there and back, so either host's serves both legs.
 * `isExplained`: another hop fails, and so accounts for probes that were lost inside the tunnel.
 */
export function underlay(leg: Leg, isExplained: boolean): Judgement {
  const { sender, receiver, overPodNetwork } = leg;
  const hosts = `${sender.host} and ${receiver.host}`;
  const { of } = measurementsIn(leg.topology);
  const measurements = [of(sender.host, receiver.host), of(receiver.host, sender.host)]
    .filter(isPresent)
    .filter(({ underlay, overlay }) => familyOf((overlay ?? underlay)?.target ?? '') === leg.family);
  const evidence = measurements.map(quoteProbes);
  const hasFailed = measurements.some(({ outcome }) => isFailure(outcome));
  const any = (outcomes: ProbeOutcome[]) => measurements.some(({ outcome }) => outcomes.includes(outcome));
  if (any(['underlay-down'])) return fails(`${hosts} do not reach each other's own addresses.`, evidence);
  if (overPodNetwork && hasFailed) {
    if (!isExplained)
      return fails(
        `Probes of the pod network between ${hosts} are lost, and no host's evidence shows where.`,
        evidence,
      );
  } else if (any(OVERLAY_ANSWERED)) return passes(`Probes between ${hosts} are answered.`, evidence);

  const pasted = [...pastedPings(leg, sender, receiver), ...pastedPings(leg, receiver, sender)];
  if (pasted.length > 0) return passes(`A ping between ${hosts} was answered.`, pasted);
  const hostsAnswer = measurements.some(
    ({ underlay, outcome }) => isAnswered(underlay) && outcome !== 'peer-down',
  );
  if (hostsAnswer && (!overPodNetwork || hasFailed))
    return passes(`${hosts} reach each other's own addresses.`, evidence);

  const podAddress = (receiver.inPods && receiver.address) || 'POD_ADDRESS';
  const target = overPodNetwork ? podAddress : (receiver.underlay ?? 'NODE_ADDRESS');
  const why = any(['icmp-filtered']) ? 'Pings are filtered, so no' : 'No';
  const text = `${why} probe shows that the network between ${hosts} carries this packet.`;
  return unknown(text, sh`ping -c 3 ${target}`, evidence);
}
