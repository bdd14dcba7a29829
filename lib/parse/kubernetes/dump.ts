import { z } from 'zod';
import { readerOf, type ObjectType } from './kinds';
import { ObjectReducer, typeOf, type Listing, type Parsed } from './objects';
import { isRecord, listOf, maybe, text, time } from './values';
import type { Origin, SourceProblem } from '@/lib/evidence/evidence';
import type { Document } from '@/lib/parse/documents';
import { newlinesIn } from '@/lib/parse/transcript/host-report';
import { isPresent, unique } from '@/lib/util/collections';

const list = z.object({
  apiVersion: maybe(text),
  kind: maybe(text),
  metadata: maybe(z.object({ continue: maybe(text) })),
  items: z.array(z.unknown()).nullable(),
});

const heartbeats = z.object({
  status: z.object({ conditions: listOf(z.object({ lastHeartbeatTime: maybe(time) })) }),
});

interface Batch extends Omit<Listing, 'origin'> {
  items: unknown[];
  itemType?: ObjectType;
  lines: number[];
}

type Listed = Omit<Batch, 'lines'>;

/** What the command or the file's place says, which a dump cannot. */
export interface DumpContext {
  origin: Origin;
  /** Objects were left out. */
  narrowed?: boolean;
  /** What was asked for: one namespace, or all of them. */
  asked?: { namespace?: string };
  /** Of the items of a bare array that name none. */
  itemType?: ObjectType;
}

function namespaceOf(item: unknown): string | undefined {
  const namespace = isRecord(item) && isRecord(item.metadata) ? item.metadata.namespace : undefined;
  return typeof namespace === 'string' ? namespace : undefined;
}

/** Several namespaces mean `-A`. A list that shows none, as an empty one, vouches for none. */
function scopeOf(items: unknown[]): string | undefined {
  const [first = '', second] = unique(items.map(namespaceOf).filter(isPresent));
  return second === undefined ? first : undefined;
}

function batchOf({ apiVersion = 'v1', kind = '', metadata, items }: z.infer<typeof list>): Listed {
  const itemKind = /^(.+)List$/.exec(kind)?.[1];
  return {
    items: items ?? [],
    itemType: itemKind ? { apiVersion, kind: itemKind } : undefined,
    whole: kind.endsWith('List') && !metadata?.continue,
    scope: scopeOf(items ?? []),
  };
}

function newestHeartbeat(batches: Batch[]): string | null {
  const nodes = batches.flatMap(({ items, itemType }) =>
    items.filter((item) => isRecord(item) && (item.kind ?? itemType?.kind) === 'Node'),
  );
  const conditions = nodes.flatMap((node) => heartbeats.safeParse(node).data?.status.conditions ?? []);
  const times = conditions.flatMap(({ lastHeartbeatTime }) => lastHeartbeatTime ?? []);
  return times.toSorted().at(-1) ?? null;
}

/** The line of each item's name. The search only goes forward, and stops at the first name that it misses. */
function linesOf(items: unknown[], { source, format, line }: Document): number[] {
  let [at, current] = [0, line];
  return items.map((item) => {
    const name = isRecord(item) && isRecord(item.metadata) ? item.metadata.name : undefined;
    if (at < 0 || typeof name !== 'string') return line;
    const from = at;
    at = source.indexOf(format === 'JSON' ? `"name": "${name}"` : ` name: ${name}\n`, from);
    return at < 0 ? line : (current += newlinesIn(source.slice(from, ++at)));
  });
}

function splitDump(documents: Document[], { origin, itemType }: DumpContext) {
  const singles: Batch = { items: [], lines: [], whole: false };
  const batches = [singles];
  const damage: SourceProblem[] = [];
  const damaged = (cause: string) =>
    damage.push({
      code: 'malformed',
      message: `${origin.source} ${cause}.`,
      hint: 'Copy or save it again, unchanged and with its indentation.',
    });
  for (const each of documents) {
    const { format, document, error } = each;
    const add = (batch: Listed) => batches.push({ ...batch, lines: linesOf(batch.items, each) });
    const listed = list.safeParse(document).data;
    if (error) {
      damaged(`is not valid ${format} (${error})`);
    } else if (Array.isArray(document)) {
      add({ items: document, itemType, whole: false });
    } else if (!listed) {
      singles.items.push(document);
      singles.lines.push(each.line);
    } else if (format === 'YAML' && !listed.kind) {
      // YAML that is cut short is still valid. kubectl writes a list's kind after its items.
      damaged('is cut short, so its last object and any later ones are missing');
      add(batchOf({ ...listed, items: listed.items?.slice(0, -1) ?? [] }));
    } else {
      add(batchOf(listed));
    }
  }
  return { batches, damage };
}

/** An object of the API or a list of them, as opposed to a config file that also has a `kind`. */
export function isApiDocument(document: unknown): boolean {
  const first: unknown = Array.isArray(document) ? document[0] : document;
  if (!isRecord(first)) return false;
  const type = typeOf(first);
  const isNamed = isRecord(first.metadata) && first.metadata.name !== undefined;
  return 'items' in first || isNamed || (type !== undefined && readerOf(type) !== undefined);
}

/** What `kubectl get -o json` or `-o yaml` printed. Undefined when it holds no kind that Plumbline reads. */
export function parseDump(documents: Document[], context: DumpContext): Parsed | undefined {
  const { batches, damage } = splitDump(documents, context);
  const origin = { ...context.origin, time: context.origin.time ?? newestHeartbeat(batches) };
  const results = batches.flatMap(({ items, lines, itemType, whole, scope }) => {
    const reducer = new ObjectReducer(itemType);
    items.forEach((item, index) => reducer.add(item, lines[index]));
    const listing = {
      origin,
      whole: whole && !context.narrowed,
      scope: context.asked ? context.asked.namespace : scope,
    };
    return reducer.hasKnownKind || (whole && items.length === 0) ? [reducer.result(listing)] : [];
  });
  if (results.length === 0 && damage.length === 0) return undefined;
  return {
    observations: results.flatMap(({ observations }) => observations),
    problems: [...damage, ...results.flatMap(({ problems }) => problems)],
  };
}
