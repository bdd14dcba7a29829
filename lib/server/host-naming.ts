/** An operator says whose evidence is, when the evidence itself does not. */
import type { HostNaming } from './api-types';
import type { Refused } from './errors';
import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { isHostKind } from '@/lib/evidence/facts';
import { POD_HOST_PREFIX, UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { canonicalIp } from '@/lib/net/range';
import type { Machine } from '@/lib/topology/machines';
import { nodeInStaticPodName } from '@/lib/topology/pod-placement';
import { buildTopology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';

/** Gives back the same object if none of it is of that host. */
export type Renamer = (evidence: Evidence) => Evidence;

/** Whether what the evidence calls a host leaves open that it is this machine. */
function isNameless(host: string, { node, addresses, pods }: Machine): boolean {
  if (canonicalIp(host)) return !(node && addresses.includes(host));
  if (!host.startsWith(POD_HOST_PREFIX)) return host === UNNAMED_HOST;
  const pod = host.slice(POD_HOST_PREFIX.length);
  return !nodeInStaticPodName(pod) && !pods.some(({ name }) => name === pod);
}

/** What names a Node, or was reported by the collector, is that machine's beyond doubt. */
function movableHosts({ observations }: Evidence, machine: Machine): Set<string> {
  // The topology gives an observation its machine's name, and keeps its facts.
  const own = new Set<unknown>(machine.facts.observations.map(({ facts }) => facts));
  const hosts = unique(
    observations.flatMap(({ facts, origin }) => (own.has(facts) ? (origin.host ?? UNNAMED_HOST) : [])),
  );
  const nameless = hosts.filter((host) => isNameless(host, machine));
  const isSure = machine.node !== undefined || Boolean(machine.facts.whole('process')?.time);
  return new Set(isSure || nameless.length > 0 ? nameless : hosts);
}

function moved(seen: Observation, hosts: Set<string>, host: string): Observation {
  if (isHostKind(seen.kind))
    return hosts.has(seen.origin.host ?? UNNAMED_HOST) ? { ...seen, origin: { ...seen.origin, host } } : seen;
  const isMeant = (fact: { host?: string; pod?: unknown }) => !fact.pod && hosts.has(fact.host ?? '');
  if (seen.kind !== 'program' || !seen.facts.some(isMeant)) return seen;
  return { ...seen, facts: seen.facts.map((fact) => (isMeant(fact) ? { ...fact, host } : fact)) };
}

/** `whole` is all that the report was made from. The renamer takes that, or any part of it. */
export function renamerFor(whole: Evidence, { machine, name }: HostNaming): Renamer | Refused {
  const found = buildTopology(whole).machines.named(machine);
  const hosts = found && movableHosts(whole, found);
  if (!hosts?.size) {
    const message = found
      ? `"${machine}" has no evidence whose host is in doubt.`
      : `The report has no machine "${machine}".`;
    return { refused: 'wrong-state', message };
  }
  return (evidence) => {
    const observations = evidence.observations.map((seen) => moved(seen, hosts, name));
    if (observations.every((seen, at) => seen === evidence.observations[at])) return evidence;
    const sources = evidence.sources.map((source) => ({
      ...source,
      parts: source.parts?.map((part) => (hosts.has(part.host ?? '') ? { ...part, host: name } : part)),
    }));
    return { ...evidence, sources, observations };
  };
}
