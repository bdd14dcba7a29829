/** What a bundle proves beyond its single files: whose it is, when it was made, and which lists are whole. */
import { filesAt, hostInFolder, type Bundle, type Route } from './bundles';
import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { isHostKind } from '@/lib/evidence/facts';
import { isPresent, unique } from '@/lib/util/collections';

/** The start of a file's text. */
export type Peek = (path: string) => Promise<string>;

export interface Reading {
  route: Route;
  evidence: Evidence;
}

const ONLY_NAME = /^\s*([a-z\d][\w.-]{0,252})\s*$/gi;
const JOURNAL_PREFIX =
  /^(?:[A-Z][a-z]{2} [ \d]\d |\d{4}-\d\d-\d\dT)[\d:.+Z-]{8,30} (?![IWEF]\d{4} \d\d:)([a-zA-Z\d][\w.-]{0,252}) [^\s:]{1,100}: /gm;
const STAMP = /(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(Z|[+-]\d\d:?\d\d)/;

/** A host may be renamed as it boots, so the last name counts. */
async function nameIn(paths: string[], shape: RegExp, peek: Peek): Promise<string | undefined> {
  for (const path of paths) {
    const names = [...(await peek(path)).matchAll(shape)].map(([, name = '']) => name);
    const name = names.findLast((each) => !each.startsWith('localhost'));
    if (name) return name;
  }
  return undefined;
}

export async function hostOfBundle(bundle: Bundle, given: string, peek: Peek): Promise<string | undefined> {
  const { files, journals } = bundle.profile.host ?? {};
  return (
    (await nameIn(filesAt(bundle, files), ONLY_NAME, peek)) ??
    (await nameIn(filesAt(bundle, journals), JOURNAL_PREFIX, peek)) ??
    hostInFolder(bundle, given)
  );
}

export async function timeOfBundle(bundle: Bundle, peek: Peek): Promise<string | undefined> {
  const [path] = filesAt(bundle, [bundle.profile.timeIn].filter(isPresent));
  const [, day, time, zone] = (path && STAMP.exec(await peek(path))) || [];
  const made = new Date(`${day}T${time}${zone}`);
  return Number.isNaN(made.getTime()) ? undefined : made.toISOString().replace('.000', '');
}

/** The empty listings that vouch for a file's lists. Nodes are whole only if each file of theirs could be read. */
function wholeListings({ sources, observations }: Evidence, hasAllNodes: boolean): Observation[] {
  if (sources.some(({ state }) => state !== 'ok')) return [];
  return observations.flatMap((seen): Observation[] => {
    if (seen.whole) return [];
    if (seen.kind === 'node') return hasAllNodes ? [{ ...seen, whole: true, facts: [] }] : [];
    if (seen.kind !== 'pod' && seen.kind !== 'daemonSet') return [];
    const namespaces = unique(seen.facts.map(({ namespace }) => namespace));
    return namespaces.map((scope) => ({ ...seen, whole: true, scope, facts: [] }));
  });
}

const isState = ({ role }: Route) => role === 'lists' || role === 'objects';

/** Its state is as new as the newest heartbeat in it, or as `made` if that is later. */
export function evidenceOfBundle({ profile }: Bundle, readings: Reading[], made?: string): Evidence[] {
  const times = readings
    .filter(({ route }) => isState(route))
    .flatMap(({ evidence }) => evidence.observations.map(({ origin }) => origin.time));
  const time = [made, ...times].filter(isPresent).sort().at(-1) ?? null;
  const damaged = new Set(
    readings.flatMap(({ route, evidence }) => (evidence.sources[0]?.state === 'ok' ? [] : route.pattern)),
  );
  return readings.map(({ route, evidence }) => {
    // In a log of several hosts, a line that names none could be any one's.
    const needsHost = route.role === 'outputs' && !profile.host;
    const observations = evidence.observations.flatMap((seen): Observation[] => {
      if (!isHostKind(seen.kind))
        return [isState(route) ? { ...seen, origin: { ...seen.origin, time } } : seen];
      if (needsHost && !seen.origin.host) return [];
      if (seen.kind !== 'event') return [seen];
      return [{ ...seen, facts: seen.facts.map((event) => ({ ...event, dumped: true })) }];
    });
    const marked = { ...evidence, observations };
    if (route.role !== 'lists') return marked;
    return {
      ...marked,
      observations: [...observations, ...wholeListings(marked, !damaged.has(route.pattern))],
    };
  });
}
