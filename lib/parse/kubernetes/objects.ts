import { ApiObject, type Found, type KindReader } from './api-object';
import { readerOf, VERSION_TYPE, type ObjectType } from './kinds';
import { isRecord } from './values';
import type { Observation, Origin, SourceProblem } from '@/lib/evidence/evidence';
import type { FactKind } from '@/lib/evidence/facts';
import { count } from '@/lib/util/words';

export interface Listing {
  origin: Origin;
  whole: boolean;
  /** The one namespace that was listed. It does not narrow kinds that have no namespace. */
  scope?: string;
}

export interface Parsed {
  observations: Observation[];
  problems: SourceProblem[];
}

const KIND_NAME = /^[A-Z][A-Za-z\d]*$/;

export function typeOf(raw: Record<string, unknown>): ObjectType | undefined {
  const { kind, apiVersion } = raw;
  if (typeof kind === 'string')
    return { kind, apiVersion: typeof apiVersion === 'string' ? apiVersion : 'v1' };
  return isRecord(raw.serverVersion) ? VERSION_TYPE : undefined;
}

/** Reduces the objects of one listing as they arrive, so that none of them is kept. */
export class ObjectReducer {
  /** Some object was of a kind that Plumbline reads, even if it gave no fact. */
  hasKnownKind = false;
  readonly #groups = new Map<FactKind, { facts: unknown[]; namespaced: boolean }>();
  readonly #incomplete = new Set<FactKind>();
  readonly #problems: SourceProblem[] = [];
  readonly #itemType: ObjectType | undefined;
  /** Items with no valid kind. Any of them might have been a Node. */
  #untyped = 0;

  /** `itemType` is that of a typed list, whose items name none. */
  constructor(itemType?: ObjectType) {
    this.#itemType = itemType;
    const reader = itemType && readerOf(itemType);
    if (reader) this.#keep(reader, {});
  }

  add(raw: unknown, line?: number): void {
    const type = isRecord(raw) ? (typeOf(raw) ?? this.#itemType) : undefined;
    if (!isRecord(raw) || !type || !KIND_NAME.test(type.kind)) {
      this.#untyped++;
      return;
    }
    const reader = readerOf(type);
    if (!reader) return;
    const object = new ApiObject(type.kind, raw);
    const isNamed = object.name !== '' || reader.nameless;
    const found = isNamed ? reader.read(object) : null;
    if (!found) {
      if (object.problems.length === 0)
        object.report(isNamed ? 'spec' : 'name', isNamed ? 'it is missing' : 'it is missing or invalid');
      for (const kind of reader.lists) this.#incomplete.add(kind);
    }
    this.#problems.push(...object.problems);
    this.#keep(reader, found ?? {}, line);
  }

  result({ origin, whole, scope }: Listing): Parsed {
    const observations = [...this.#groups].map(([kind, { facts, namespaced }]) => ({
      kind,
      origin,
      whole: whole && this.#untyped === 0 && !this.#incomplete.has(kind),
      ...(namespaced && scope !== undefined && { scope }),
      facts,
    }));
    const message = `${origin.locator} holds ${count(this.#untyped, 'item')} without a valid kind.`;
    const untyped: SourceProblem[] = this.#untyped > 0 ? [{ code: 'malformed', message }] : [];
    // The map cannot say in its type that each kind holds its own facts.
    return { observations: observations as Observation[], problems: [...untyped, ...this.#problems] };
  }

  #keep({ lists, namespaced = false }: KindReader, found: Found, line?: number): void {
    this.hasKnownKind = true;
    const withFacts = (Object.keys(found) as FactKind[]).filter((kind) => found[kind]?.length);
    for (const kind of new Set([...lists, ...withFacts])) {
      const group = this.#groups.get(kind) ?? { facts: [], namespaced };
      for (const fact of found[kind] ?? []) group.facts.push(line ? { ...fact, line } : fact);
      this.#groups.set(kind, group);
    }
  }
}

/** The facts in Kubernetes objects of any mix of kinds. Kinds that say nothing of the network are skipped. */
export function parseObjects(objects: Iterable<unknown>, listing: Listing): Parsed {
  const reducer = new ObjectReducer();
  for (const object of objects) reducer.add(object);
  return reducer.result(listing);
}
