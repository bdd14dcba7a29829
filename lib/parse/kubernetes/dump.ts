import { z } from 'zod';
import type { ObjectType } from './kinds';
import { ObjectReducer, type Listing, type Parsed } from './objects';
import { isRecord, listOf, maybe, text, time } from './values';
import type { Origin, SourceProblem } from '@/lib/evidence/evidence';
import { documentsIn } from '@/lib/parse/documents';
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

function batchOf({ apiVersion = 'v1', kind = '', metadata, items }: z.infer<typeof list>): Batch {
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

function splitDump(name: string, content: string): { batches: Batch[]; damage: SourceProblem[] } {
  const singles: Batch = { items: [], whole: false };
  const batches = [singles];
  const damage: SourceProblem[] = [];
  const damaged = (message: string) =>
    damage.push({
      code: 'malformed',
      message,
      hint: 'Save the output of "kubectl get … -o json" again, unchanged.',
    });
  for (const { format, document, error } of documentsIn(content)) {
    const listed = list.safeParse(document).data;
    if (error) {
      damaged(`${name} is not valid ${format} (${error}).`);
    } else if (Array.isArray(document)) {
      batches.push({ items: document, whole: false });
    } else if (!listed) {
      singles.items.push(document);
    } else if (format === 'YAML' && !listed.kind) {
      // YAML that is cut short is still valid. kubectl writes a list's kind after its items.
      damaged(`${name} is cut short, so its last object and any later ones are missing.`);
      batches.push(batchOf({ ...listed, items: listed.items?.slice(0, -1) ?? [] }));
    } else {
      batches.push(batchOf(listed));
    }
  }
  return { batches, damage };
}

/** What `kubectl get -o json` or `-o yaml` printed. Undefined when the text holds nothing of the sort. */
export function parseDump(content: string, where: Omit<Origin, 'time'>): Parsed | undefined {
  const { batches, damage } = splitDump(where.locator, content);
  const origin = { ...where, time: newestHeartbeat(batches) };
  const results = batches.flatMap(({ items, itemType, whole, scope }) => {
    const reducer = new ObjectReducer(itemType);
    for (const item of items) reducer.add(item);
    const isEmptyList = whole && items.length === 0;
    return reducer.hasKnownKind || isEmptyList ? [reducer.result({ origin, whole, scope })] : [];
  });
  if (results.length === 0 && damage.length === 0) return undefined;
  return {
    observations: results.flatMap(({ observations }) => observations),
    problems: [...damage, ...results.flatMap(({ problems }) => problems)],
  };
}
