import type { Evidence, Observation, ObservationOf, Origin } from './evidence';
import type { FactKind, FactTypes, HostKind, NodeFact } from './facts';
import { subjectOf } from './subjects';
import { groupBy } from '@/lib/util/collections';

export interface Sourced {
  origin: Origin;
  /** For a fact merged from several observations: the fields that came from elsewhere than `origin`. */
  fieldOrigins?: Record<string, Origin>;
}

export type Known<K extends FactKind> = FactTypes[K] & Sourced;

export const originOf = <T extends Sourced>(fact: T, field: keyof T & string): Origin =>
  fact.fieldOrigins?.[field] ?? fact.origin;

/** What the newer fact knows overrides the older one; what it does not know stays. */
export function merge<T extends Sourced>(older: T, newer: T): T {
  const kept = Object.entries(older).filter(
    ([field]) => field !== 'fieldOrigins' && newer[field as keyof T] === undefined,
  );
  const fieldOrigins = kept.map(([field]) => [field, originOf(older, field as keyof T & string)] as const);
  return { ...newer, ...Object.fromEntries(kept), fieldOrigins: Object.fromEntries(fieldOrigins) };
}

/** A table shows only whether a node is Ready. The reason, and the other conditions, still hold while that agrees. */
function withEarlierConditions<T extends Sourced & Pick<NodeFact, 'conditions'>>(older: T, newer: T): T {
  const agrees = newer.conditions?.every(
    ({ type, status, reason }) =>
      !reason &&
      older.conditions?.some((old) => old.type === type && (old.status === 'True') === (status === 'True')),
  );
  return agrees ? { ...newer, conditions: undefined } : newer;
}

type Namespaced = Known<'pod' | 'daemonSet'>;

/** A pasted row may lack its namespace. It then is the object of the same name that has one. */
function withNamespaces(facts: Namespaced[]): Namespaced[] {
  const loose = new Map(
    facts.filter(({ namespace }) => namespace === undefined).map((fact) => [fact.name, fact]),
  );
  if (loose.size === 0) return facts;
  const placed = facts
    .filter(({ namespace }) => namespace !== undefined)
    .map((fact) => {
      const twin = loose.get(fact.name);
      loose.delete(fact.name);
      return twin ? merge(twin, fact) : fact;
    });
  return [...placed, ...loose.values()];
}

const timeOf = ({ origin }: Pick<Observation, 'origin'>) => (origin.time ? Date.parse(origin.time) : 0);

/** Evidence as checks read it: one fact for each subject, with where it came from. */
export class FactIndex {
  readonly #observations: Map<FactKind, Observation[]>;
  readonly #merged = new Map<FactKind, unknown[]>();
  readonly #byHost = new Map<HostKind, Map<string, unknown[]>>();
  readonly #wholeByHost: Map<string, Observation[]>;

  constructor(evidence: Evidence) {
    const oldestFirst = evidence.observations.toSorted((a, b) => timeOf(a) - timeOf(b));
    this.#observations = groupBy(oldestFirst, ({ kind }) => kind);
    this.#wholeByHost = groupBy(oldestFirst, ({ whole, origin }) => (whole ? origin.host : undefined));
  }

  all<K extends FactKind>(kind: K): Known<K>[] {
    if (!this.#merged.has(kind)) this.#merged.set(kind, this.#resolve(kind));
    return this.#merged.get(kind) as Known<K>[];
  }

  one<K extends FactKind>(kind: K): Known<K> | undefined {
    return this.all(kind)[0];
  }

  /** The newest listing that left nothing of this kind out, anywhere or in the given namespace. */
  wholeListing(kind: FactKind, scope?: string): Origin | undefined {
    return this.#of(kind).findLast((seen) => seen.whole && (seen.scope === undefined || seen.scope === scope))
      ?.origin;
  }

  /** What is known of one host. */
  on<K extends HostKind>(host: string, kind: K): Known<K>[] {
    if (!this.#byHost.has(kind))
      this.#byHost.set(
        kind,
        groupBy(this.all(kind), ({ origin }) => origin.host),
      );
    return (this.#byHost.get(kind)?.get(host) ?? []) as Known<K>[];
  }

  /** The listing that left nothing of this kind out on one host, or in one of its folders. */
  wholeOn(host: string, kind: HostKind, scope?: string): Origin | undefined {
    return this.#wholeByHost.get(host)?.findLast((seen) => seen.kind === kind && seen.scope === scope)
      ?.origin;
  }

  #of<K extends FactKind>(kind: K): ObservationOf<K>[] {
    return (this.#observations.get(kind) ?? []) as ObservationOf<K>[];
  }

  #resolve(kind: FactKind): unknown[] {
    return kind === 'pod' || kind === 'daemonSet' ? withNamespaces(this.#merge(kind)) : this.#merge(kind);
  }

  #merge<K extends FactKind>(kind: K): Known<K>[] {
    const bySubject = new Map<string, Known<K>>();
    for (const { origin, facts } of this.#of(kind)) {
      for (const fact of facts) {
        const known = { ...fact, origin: fact.line ? { ...origin, line: fact.line } : origin };
        const subject = subjectOf(kind, fact, origin.host);
        const older = bySubject.get(subject);
        bySubject.set(
          subject,
          older ? merge(older, kind === 'node' ? withEarlierConditions(older, known) : known) : known,
        );
      }
    }
    return [...bySubject.values()];
  }
}
