/** An operator says whose evidence is, when the evidence itself does not. */
import type { HostNaming } from './api-types';
import type { Refused } from './errors';
import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { isHostKind } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { isNameless } from '@/lib/topology/candidates';
import type { Machine } from '@/lib/topology/machines';
import { buildTopology } from '@/lib/topology/topology';

/** Gives back the same object if none of it is of that host. */
export type Renamer = (evidence: Evidence) => Evidence;

/** Whether what this source has under this host is to move. One folder's name may stand over several machines' files. */
type IsMeant = (source: string, host?: string) => boolean;

const keyOf = (source: string, host = UNNAMED_HOST) => `${host}\n${source}`;

/** Of a Node, or of a host that reported itself, only a guess is in doubt. */
function inDoubt({ observations }: Evidence, { name, node, facts: own }: Machine): Observation[] {
  const isSure = node !== undefined || (!isNameless(name) && Boolean(own.whole('process')?.time));
  // The topology gives an observation its machine's name, and keeps its facts.
  const doubted = new Set<unknown>(
    own.observations.filter(({ origin }) => !isSure || origin.guessed).map(({ facts }) => facts),
  );
  return observations.filter(({ facts }) => doubted.has(facts));
}

/** The name is the operator's word, and no longer a folder's or a prefix's. */
function moved(given: Observation, isMeant: IsMeant, host: string): Observation {
  const seen: Observation = { ...given, folders: undefined, byPrefix: undefined };
  const { origin } = seen;
  if (isHostKind(seen.kind))
    return isMeant(origin.source, origin.host) ? { ...seen, origin: { ...origin, host } } : given;
  if (seen.kind !== 'program') return given;
  const facts = seen.facts.map((fact) =>
    fact.host && !fact.pod && isMeant(origin.source, fact.host) ? { ...fact, host } : fact,
  );
  return facts.some((fact, at) => fact !== seen.facts[at]) ? { ...seen, facts } : given;
}

/** `whole` is all that the report was made from. The renamer takes that, or any part of it. */
export function renamerFor(whole: Evidence, { machine, name }: HostNaming): Renamer | Refused {
  const found = buildTopology(whole).machines.named(machine);
  const origins = found ? inDoubt(whole, found).map(({ origin }) => origin) : [];
  if (origins.length === 0) {
    const message = found
      ? `"${machine}" has no evidence whose host is in doubt.`
      : `The report has no machine "${machine}".`;
    return { refused: 'wrong-state', message };
  }
  const keys = new Set(origins.map(({ source, host }) => keyOf(source, host)));
  const isMeant: IsMeant = (source, host) => keys.has(keyOf(source, host));
  return (evidence) => {
    const observations = evidence.observations.map((seen) => moved(seen, isMeant, name));
    if (observations.every((seen, at) => seen === evidence.observations[at])) return evidence;
    const sources = evidence.sources.map((source) => ({
      ...source,
      parts: source.parts?.map((part) =>
        part.host && isMeant(source.id, part.host) ? { ...part, host: name } : part,
      ),
    }));
    return { ...evidence, sources, observations };
  };
}
