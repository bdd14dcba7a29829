import type { Evidence, Observation, Origin } from './evidence';
import { isHostKind, kindOf, type FactKind, type HostKind } from './facts';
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
  #lastName?: string;
  #last = UNSEEN;
  #hosts?: Map<string, HostFacts>;

  constructor(private readonly evidence: Evidence) {
    this.#observations = groupBy(evidence.observations, ({ kind }) => kind);
  }

  all<K extends FactKind>(kind: K): Known<K>[] {
    if (!this.#merged.has(kind))
      this.#merged.set(kind, isHostKind(kind) ? this.#ofAllHosts(kind) : clusterFacts(this.#of(kind)));
    return this.#merged.get(kind) as Known<K>[];
  }

  one<K extends FactKind>(kind: K): Known<K> | undefined {
    if (!isHostKind(kind)) return this.all(kind)[0];
    const first = this.#of(kind).find(({ facts }) => facts.length > 0);
    return first && (this.on(first.origin.host ?? '', kind)[0] as Known<K>);
  }

  /** The newest listing that left nothing of this kind out, anywhere or in the given namespace. */
  wholeListing(kind: FactKind, scope?: string): Origin | undefined {
    return this.#of(kind).findLast((seen) => seen.whole && (seen.scope === undefined || seen.scope === scope))
      ?.origin;
  }

  /** What is known of one host. */
  on<K extends HostKind>(host: string, kind: K): Known<K>[] {
    return this.#observations.has(kind) ? this.host(host).merged(kind).facts : [];
  }

  /** The listing that left nothing of this kind out on one host, or in one of its folders. */
  wholeOn(host: string, kind: HostKind, scope?: string): Origin | undefined {
    return this.#observations.has(kind) ? this.host(host).whole(kind, scope) : undefined;
  }

  host(name: string): HostFacts {
    // Checks ask many things of one host before they go on to the next.
    if (name !== this.#lastName) [this.#lastName, this.#last] = [name, this.hosts.get(name) ?? UNSEEN];
    return this.#last;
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

/** For a question that only the host's own evidence answers: it is asked again when that evidence has changed. */
export function oncePerHost<V, Rest extends (string | number | undefined)[]>(
  answer: (facts: FactIndex, host: string, ...rest: Rest) => V,
): typeof answer {
  const answersOf = memoise<HostFacts, Map<string, V>>(() => new Map());
  return (facts, host, ...rest) => {
    const known = facts.host(host);
    if (known === UNSEEN) return answer(facts, host, ...rest);
    const [answers, key] = [answersOf(known), rest.join()];
    if (!answers.has(key)) answers.set(key, answer(facts, host, ...rest));
    return answers.get(key) as V;
  };
}
