import type { Evidence, Observation, ObservationOf, Origin } from './evidence';
import type { FactKind, HostKind } from './facts';
import { merge, withNamespaces, type Known } from './known';
import { subjectOf } from './subjects';
import { groupBy } from '@/lib/util/collections';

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
        bySubject.set(subject, older ? merge(older, known) : known);
      }
    }
    return [...bySubject.values()];
  }
}
