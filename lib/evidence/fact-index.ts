import type { Evidence, Observation, Origin } from './evidence';
import { isHostKind, kindOf, type FactKind, type HostKind, type FactTypes } from './facts';
import { HostFacts } from './host-facts';
import { withNamespaces, type Known, type Namespaced } from './known';
import { memoiseByObservations, mergeFacts, oldestFirst } from './merged';
import { groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

const UNSEEN = HostFacts.of([]);

const sorted = memoise(oldestFirst<Observation>);

const clusterFacts = memoiseByObservations((observations): unknown[] => {
  const { facts } = mergeFacts<FactKind>(observations);
  const kind = observations[0]?.kind;
  return kind && kindOf(kind).namespaced ? withNamespaces(facts as Namespaced[]) : facts;
});

/** Evidence as checks read it: one fact for each subject, with where it came from. Its lists are shared: never change one. */
export class FactIndex {
  static readonly of = memoise((evidence: Evidence) => new FactIndex(evidence));

  readonly #observations: Map<FactKind, Observation[]>;
  readonly #merged = new Map<FactKind, unknown[]>();
  #hosts?: Map<string, HostFacts>;

  constructor(private readonly evidence: Evidence) {
    this.#observations = groupBy(evidence.observations, ({ kind }) => kind);
  }

  all<K extends FactKind>(kind: K): Known<K>[] {
    if (!this.#merged.has(kind))
      this.#merged.set(kind, isHostKind(kind) ? this.#ofAllHosts(kind) : clusterFacts(this.#of(kind)));
    return this.#merged.get(kind) as Known<K>[];
  }

  /** Each fact as its source gave it, before merging. */
  given<K extends FactKind>(kind: K): FactTypes[K][] {
    return this.#of(kind).flatMap(({ facts }) => facts as FactTypes[K][]);
  }

  one<K extends FactKind>(kind: K): Known<K> | undefined {
    if (!isHostKind(kind)) return this.all(kind)[0];
    const first = this.#of(kind).find(({ facts }) => facts.length > 0);
    return first && (this.host(first.origin.host ?? '').on(kind)[0] as Known<K>);
  }

  /** The newest listing that left nothing of this kind out, anywhere or in the given namespace. */
  wholeListing(kind: FactKind, scope?: string): Origin | undefined {
    return this.#of(kind).findLast((seen) => seen.whole && (seen.scope === undefined || seen.scope === scope))
      ?.origin;
  }

  host(name: string): HostFacts {
    return this.hosts.get(name) ?? UNSEEN;
  }

  get hosts(): ReadonlyMap<string, HostFacts> {
    return (this.#hosts ??= new Map(
      Array.from(
        groupBy(this.evidence.observations, ({ kind, origin }) =>
          isHostKind(kind) ? (origin.host ?? '') : null,
        ),
        ([host, observations]) => [host, HostFacts.of(observations)],
      ),
    ));
  }

  #of(kind: FactKind): readonly Observation[] {
    const observations = this.#observations.get(kind);
    return observations ? sorted(observations) : [];
  }

  #ofAllHosts(kind: HostKind): unknown[] {
    const all: unknown[] = [];
    const turns = new Map<string, number>();
    for (const {
      origin: { host = '' },
    } of this.#of(kind)) {
      const { facts, ends } = this.host(host).merged(kind);
      const turn = turns.get(host) ?? 0;
      turns.set(host, turn + 1);
      for (let at = ends[turn - 1] ?? 0; at < (ends[turn] ?? 0); at++) all.push(facts[at]);
    }
    return all;
  }
}
