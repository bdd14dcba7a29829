import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { maskedAgain } from '@/lib/evidence/mask-again';
import { withFolderHosts } from '@/lib/topology/folder-hosts';
import { buildTopology } from '@/lib/topology/topology';
import { mapStrings, stringsIn } from '@/lib/util/strings';
import { addressFinders } from './addresses';
import { chosenWordFinder } from './chosen';
import { idFinders, idReplacer } from './ids';
import { keyedBy, type Keyed } from './keyed';
import { domainFinder, machinePseudonyms, nameFinder, numberer } from './names';
import { rewrite } from './rewrite';
import { sketchReplacer } from './sketches';
import { RUN } from './tokens';
import { isOrdinary, isOwnPhrase } from './vocabulary';
import { wordFinder, wordsUsedAsNames } from './words';

/** A file's name is the user's own choice, and what was not understood is of no use to a reader. */
function withoutFileNames(evidence: Evidence): Evidence {
  const { sources, observations } = evidence;
  const files = new Set(sources.flatMap(({ kind, id }) => (kind === 'file' ? id : [])));
  const nextFile = numberer((number) => `file ${number}`);
  const rename = (id: string) => (files.has(id) ? nextFile(id) : id);
  return {
    ...evidence,
    sources: sources.map(({ parts, ...source }) => ({
      ...source,
      parts: parts?.map(({ line, formats }) => ({ line, formats, unread: [] })),
      id: rename(source.id),
      label: source.kind === 'file' ? rename(source.id) : source.label,
      problems: source.problems.map((problem) => ({
        ...problem,
        message: problem.message.replace(source.id, rename),
      })),
    })),
    observations: observations.map((seen): Observation => {
      const { source, locator } = seen.origin;
      return { ...seen, origin: { ...seen.origin, source: rename(source), locator: rename(locator) } };
    }),
  };
}

function textReplacer(evidence: Evidence, keyed: Keyed): (text: string) => string {
  const texts = [...stringsIn(evidence, 'sketch')].filter((text) => !isOwnPhrase(text));
  const runs = new Set(texts.flatMap((text) => text.toLowerCase().match(RUN) ?? []));
  const machines = buildTopology(evidence).machines.all.flatMap(({ name }) =>
    name === UNNAMED_HOST ? [] : name,
  );
  const findMachines = nameFinder(machinePseudonyms(machines, runs));
  const replaceId = idReplacer(keyed);
  const { ipv4, ipv6, dashed } = addressFinders(keyed, replaceId);
  const finders = [
    ipv4,
    ipv6,
    ...idFinders(replaceId),
    domainFinder(findMachines, runs),
    findMachines,
    dashed,
    wordFinder(wordsUsedAsNames(texts), runs, replaceId, chosenWordFinder(evidence)),
  ];
  const done = new Map<string, string>();
  return (text) => {
    const other = done.get(text) ?? (isOwnPhrase(text) ? text : rewrite(text, finders));
    done.set(text, other);
    return other;
  };
}

/**
 * Keeps what is known to be harmless in the evidence, and replaces all the rest, whichever fact or field holds it. A
 * report is rendered from facts, so the report of the result has the same findings, in the new names. One key always
 * gives the same pseudonyms.
 */
export function pseudonymsOf(original: Evidence, key: string) {
  const keyed = keyedBy(key);
  // Folders are the user's own names too, so what they say of hosts is decided first.
  const evidence = withoutFileNames(withFolderHosts(maskedAgain({ evidence: original }).evidence));
  const replace = textReplacer(evidence, keyed);
  const replaceSketch = sketchReplacer(original, replace, keyed);
  const replaced = mapStrings(
    evidence,
    (text, field) => (field === 'sketch' ? replaceSketch : replace)(text),
    // A field's name stays, though a machine may be called the same.
    (key) => (isOrdinary(key) ? key : replace(key)),
  );
  return { evidence: { ...replaced, pseudonyms: true } satisfies Evidence, replace };
}

export const pseudonymise = (original: Evidence, key: string): Evidence =>
  pseudonymsOf(original, key).evidence;
