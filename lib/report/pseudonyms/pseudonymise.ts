import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { POD_HOST_PREFIX, UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { isPresent } from '@/lib/util/collections';
import { addressReplacer } from './addresses';
import { hostNamesIn } from './host-names';
import { keyedBy, type Keyed } from './keyed';
import { nameReplacer, numberer, wordReplacer } from './names';
import { sketchReplacer } from './sketches';
import { withoutWorkloadNames } from './workloads';

/** Fields that hold one of Plumbline's or Kubernetes's own words, which a host may happen to be named after. */
const OWN_WORDS = new Set(
  'kind type state status phase reason code program area unit roles backend store protocol alarm operator effect distribution mode ipam tunnel plugins formats time readAt staleSince createdAt since notBefore notAfter clock plannedAt result'.split(
    ' ',
  ),
);
/** Fields of free text, in which a workload's name may stand. */
const FREE_TEXT = new Set(['text', 'lines', 'message', 'locator', 'title']);

/** A firewall's log runs the receiver's, the sender's and the frame's type together after "MAC=". */
const MAC =
  /(?<![\w:])(?:[\da-f]{2}:){5}[\da-f]{2}(?![\w:])|(?<=MAC=(?:[\da-f:]{18})?)(?:[\da-f]{2}:){5}[\da-f]{2}/gi;
const PLACEHOLDER_MAC = /^(..)(:\1){5}$/;
const ID =
  /(?<![\da-z])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[\da-f]{0,63}[a-f])[\da-f]{12,64})(?![\da-z])/gi;

/** Ids that are too short, or too like a word, to be known by their shape. */
const shortIdsIn = (facts: FactIndex): string[] =>
  [
    ...facts.all('etcdMember').flatMap(({ id, clusterId }) => [id, clusterId]),
    ...facts.all('bootstrapToken').map(({ id }) => id),
    ...(facts.one('cluster')?.signedTokens ?? []),
    ...facts.all('event').flatMap(({ type, subject }) => (type === 'join-token-unsigned' ? subject : [])),
  ]
    .filter(isPresent)
    .filter((id) => id.length >= 6 && !id.match(ID));

/** Keeps the shape: its length, dashes and colons. */
function sameShape(text: string, keyed: Keyed): string {
  const digits = keyed(text.toLowerCase());
  let at = 0;
  return text.replace(/[\da-z]/gi, () => digits[at++] ?? '0');
}

function mapStrings<T>(value: T, replace: (text: string, field: string) => string, field = ''): T {
  if (typeof value === 'string') return (OWN_WORDS.has(field) ? value : replace(value, field)) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, replace, field)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, mapStrings<unknown>(inner, replace, key)]),
  ) as T;
}

/** A file's name is the user's own choice, and what was not understood is of no use to a reader. */
function withoutFileNames({ sources, observations }: Evidence): Evidence {
  const files = new Set(sources.flatMap(({ kind, id }) => (kind === 'file' ? id : [])));
  const nextFile = numberer((number) => `file ${number}`);
  const rename = (id: string) => (files.has(id) ? nextFile(id) : id);
  const inText = wordReplacer([...files], rename);
  return {
    sources: sources.map(({ parts, ...source }) => ({
      ...source,
      id: rename(source.id),
      label: source.kind === 'file' ? rename(source.id) : source.label,
      problems: source.problems.map((problem) => ({ ...problem, message: inText(problem.message) })),
    })),
    observations: observations.map((seen): Observation => {
      const { source, locator } = seen.origin;
      return { ...seen, origin: { ...seen.origin, source: rename(source), locator: rename(locator) } };
    }),
  };
}

/**
 * Replaces names, public addresses, MACs and ids throughout the evidence. A report is rendered from facts, so the
 * report of the result has the same findings, in the new names. One key always gives the same pseudonyms.
 */
export function pseudonymise(original: Evidence, key: string): Evidence {
  const keyed = keyedBy(key);
  const facts = new FactIndex(original);
  const replaceNames = nameReplacer(hostNamesIn(original, facts));
  const replaceAddresses = addressReplacer(keyed);
  const replaceShortIds = wordReplacer(shortIdsIn(facts), (id) => sameShape(id, keyed));
  const { evidence, inText } = withoutWorkloadNames(withoutFileNames(original));

  const done = new Map<string, string>();
  function replace(text: string): string {
    const known = done.get(text);
    if (known !== undefined || text === UNNAMED_HOST) return known ?? text;
    const withoutIds = replaceShortIds(replaceNames(text))
      .replace(/(\/home\/|\/Users\/)[^/\s]+/g, '$1user')
      .replace(MAC, (mac) => (PLACEHOLDER_MAC.test(mac) ? mac : `02${sameShape(mac, keyed).slice(2)}`))
      .replace(ID, (id) => sameShape(id, keyed));
    const result = replaceAddresses(withoutIds);
    done.set(text, result);
    return result;
  }
  const holdsWorkload = (text: string, field: string) =>
    FREE_TEXT.has(field) || text.startsWith(POD_HOST_PREFIX);
  const replaceSketch = sketchReplacer(original, replace, keyed);
  return mapStrings(evidence, (text, field) =>
    field === 'sketch' ? replaceSketch(text) : replace(holdsWorkload(text, field) ? inText(text) : text),
  );
}
