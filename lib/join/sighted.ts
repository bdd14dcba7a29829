import type { Evidence, Observation } from '@/lib/evidence/evidence';

/** Whether the API server made an object after our `since`. Its timestamps have whole seconds. */
export function wasMadeSince(createdAt: string, since: string, clockAheadMs = 0): boolean {
  return Date.parse(createdAt) >= Math.floor((Date.parse(since) + clockAheadMs) / 1000) * 1000;
}

function withoutMachine(seen: Observation, name: string): Observation {
  switch (seen.kind) {
    case 'node':
      return { ...seen, facts: seen.facts.filter((node) => node.name !== name) };
    case 'pod':
      return { ...seen, facts: seen.facts.filter((pod) => pod.node !== name) };
    case 'program':
      return { ...seen, facts: seen.facts.filter(({ pod, host }) => !pod || host !== name) };
    default:
      return seen;
  }
}

/**
 * The cluster's evidence, with a fresh look at one machine in place of what it said of that machine.
 * A source that `fresh` lists was read whole, and replaces its earlier read.
 */
export function withSighting(cluster: Evidence, fresh: Evidence, name: string): Evidence {
  const reread = new Set(fresh.sources.map(({ id }) => id));
  const kinds = new Set(fresh.observations.map(({ kind }) => kind));
  const kept = cluster.observations
    .filter(({ origin }) => !reread.has(origin.source))
    .map((seen) => (kinds.has(seen.kind) ? withoutMachine(seen, name) : seen));
  return {
    sources: [...cluster.sources.filter(({ id }) => !reread.has(id)), ...fresh.sources],
    observations: [...kept, ...fresh.observations],
  };
}
