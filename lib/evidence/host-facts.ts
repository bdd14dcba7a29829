import type { Observation, ObservationOf, Origin } from './evidence';
import type { FactKind, HostKind } from './facts';
import type { Known } from './known';
import { memoiseByObservations, mergeFacts, oldestFirst, type Merged } from './merged';
import { groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

const NOTHING = { facts: [], ends: [] };

/** What is known of one host. It is the same object for as long as the host's evidence is the same. */
export class HostFacts {
  static readonly of = memoiseByObservations((observations) => new HostFacts(observations));

  readonly #observations: Map<FactKind, Observation[]>;
  readonly #merged = new Map<HostKind, unknown>();

  /** In the order of the evidence. */
  private constructor(readonly observations: readonly Observation[]) {
    this.#observations = groupBy(oldestFirst(observations), ({ kind }) => kind);
  }

  /** Where the evidence first describes it. */
  get origin(): Origin {
    return this.observations[0]?.origin ?? { source: '', locator: '', time: null };
  }

  on<K extends HostKind>(kind: K): Known<K>[] {
    return this.merged(kind).facts;
  }

  merged<K extends HostKind>(kind: K): Merged<K> {
    const known = this.#merged.get(kind);
    if (known) return known as Merged<K>;
    const observations = this.#observations.get(kind) as ObservationOf<K>[] | undefined;
    if (!observations) return NOTHING;
    const merged = mergeFacts(observations);
    this.#merged.set(kind, merged);
    return merged;
  }

  /** The listing that left nothing of this kind out, here or in one of its folders. */
  whole(kind: HostKind, scope?: string): Origin | undefined {
    return this.#observations.get(kind)?.findLast((seen) => seen.whole && seen.scope === scope)?.origin;
  }
}

/** A question that is asked again only when the host's evidence has changed. */
export function oncePerHost<V, Rest extends (string | number | undefined)[]>(
  answer: (facts: HostFacts, ...rest: Rest) => V,
): typeof answer {
  const answersOf = memoise<HostFacts, Map<string, V>>(() => new Map());
  return (facts, ...rest) => {
    const [answers, key] = [answersOf(facts), rest.join()];
    if (!answers.has(key)) answers.set(key, answer(facts, ...rest));
    return answers.get(key) as V;
  };
}
