import {
  Batch,
  isClosedYaml,
  isWholeList,
  itemTypeOf,
  list,
  nameAsPrinted,
  notValid,
  YAML_CUT_SHORT,
} from './batch';
import type { Listed } from './batch';
import { isForeignApi, readerOf, type ObjectType } from './kinds';
import { ListReader, LOOKAHEAD } from './list-reader';
import { listIn } from './list-syntax';
import { typeOf, type Parsed } from './objects';
import { isRecord } from './values';
import type { Origin, SourceProblem } from '@/lib/evidence/evidence';
import type { Document } from '@/lib/parse/documents';
import { newlinesIn } from '@/lib/parse/transcript/host-report';
import { count } from '@/lib/util/words';

/** What the command or the file's place says, which a dump cannot. */
export interface DumpContext {
  origin: Origin;
  /** Objects were left out. */
  narrowed?: boolean;
  /** What was asked for: one namespace, or all of them. */
  asked?: { namespace?: string };
  /** A bare array leaves nothing out. */
  wholeArray?: boolean;
}

/** Each item gets the line of its name. The search only goes forward, and stops at the first name that it misses. */
function batchOf(items: unknown[], itemType: ObjectType | undefined, { source, format, line }: Document) {
  const batch = new Batch(itemType);
  let [at, current] = [0, line];
  for (const item of items) {
    const name = nameAsPrinted(item, format);
    const from = at;
    if (at >= 0 && name) at = source.indexOf(name, from);
    batch.add(item, at < 0 || !name ? line : (current += newlinesIn(source.slice(from, ++at))));
  }
  return batch;
}

/** A list as kubectl prints it is read as a long one would be, which also gives what is intact of a damaged one. */
function readByItem({ source, line }: Document): Listed | undefined {
  const found = listIn(source);
  if (found?.start !== 0) return undefined;
  const reader = new ListReader(found.syntax, line);
  reader.take(source.slice(found.syntax.head.length), true);
  return reader.listed;
}

/** Undefined for a single object. */
function readList(each: Document, { wholeArray = false }: DumpContext): Listed | undefined {
  const { format, document, error } = each;
  const byItem = readByItem(each);
  if (error) return { ...byItem, whole: false, damage: notValid(format, error) };
  if (byItem && !byItem.damage) return byItem;
  // Others were written by hand or by another tool, and their items may refer to one another.
  if (Array.isArray(document)) return { batch: batchOf(document, undefined, each), whole: wholeArray };
  const listed = list.safeParse(document).data;
  if (!listed) return undefined;
  const isCut = format === 'YAML' && !isClosedYaml(document);
  const batch = batchOf(listed.items?.slice(0, isCut ? -1 : undefined) ?? [], itemTypeOf(listed), each);
  return {
    batch,
    whole: isWholeList(listed),
    scope: batch.scope,
    damage: isCut ? YAML_CUT_SHORT : undefined,
  };
}

/** A custom resource that nothing reads, or a list of them, going by its text alone. Damage to it costs nothing. */
function isForeign({ source }: Document): boolean {
  const [outer = '', inner = ''] = Array.from(
    source.slice(0, LOOKAHEAD).matchAll(/\bapiVersion"?: *["']?([\w./-]+)/g),
    ([, apiVersion]) => apiVersion,
  );
  const isPlainList =
    outer === 'v1' &&
    /^apiVersion: v1\n(?:kind: List\n)?items:\n *- apiVersion|^\{\s*"apiVersion": *"v1",\s*"items": *\[\s*\{\s*"apiVersion"/.test(
      source,
    );
  return isForeignApi(isPlainList ? inner : outer);
}

function damageOf({ damage, batch }: Listed, { source }: Origin): SourceProblem[] {
  if (!damage) return [];
  const kept = batch?.size ? ` ${count(batch.size, 'object')} of that list could be read.` : '';
  const hint = 'Copy or save it again, unchanged and with its indentation.';
  return [{ code: 'malformed', message: `${source} ${damage}.${kept}`, hint }];
}

/** An object of the API or a list of them, as opposed to a config file that also has a `kind`. */
export function isApiDocument(document: unknown): boolean {
  const first: unknown = Array.isArray(document) ? document[0] : document;
  if (!isRecord(first)) return false;
  const type = typeOf(first);
  const isNamed = isRecord(first.metadata) && first.metadata.name !== undefined;
  return 'items' in first || isNamed || (type !== undefined && readerOf(type) !== undefined);
}

/**
 * What `kubectl get -o json` or `-o yaml` printed: documents, then any lists that were read as a stream.
 * Undefined when it holds no kind that Plumbline reads.
 */
export function parseDump(
  documents: Document[],
  streamed: Listed[],
  context: DumpContext,
): Parsed | undefined {
  const singles = new Batch();
  const lists: Listed[] = [{ batch: singles, whole: false }];
  for (const each of documents) {
    const listed = readList(each, context);
    if (listed?.damage && !listed.batch?.reducer.hasKnownKind && isForeign(each)) continue;
    if (listed) lists.push(listed);
    else singles.add(each.document, each.line);
  }
  for (const listed of streamed) lists.push(listed);
  const heartbeats = lists.flatMap(({ batch }) => batch?.heartbeat || []);
  const origin = { ...context.origin, time: context.origin.time ?? heartbeats.sort().at(-1) ?? null };
  const results = lists.flatMap(({ batch, whole, scope }) => {
    const listing = {
      origin,
      whole: whole && !context.narrowed && (context.asked !== undefined || !batch?.hasChosenPods),
      scope: context.asked ? context.asked.namespace : scope,
    };
    return batch?.reducer.hasKnownKind || (whole && batch?.size === 0) ? [batch.reducer.result(listing)] : [];
  });
  const damage = lists.flatMap((listed) => damageOf(listed, origin));
  if (results.length === 0 && damage.length === 0) return undefined;
  return {
    observations: results.flatMap(({ observations }) => observations),
    problems: [...damage, ...results.flatMap(({ problems }) => problems)],
  };
}
