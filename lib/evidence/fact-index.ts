import type { Evidence, Observation, ObservationOf, Origin } from './evidence';
import type { FactKind, FactTypes } from './facts';
import { groupBy } from '@/lib/util/collections';

export interface Sourced {
  origin: Origin;
  /** For a fact merged from several observations: the fields that came from elsewhere than `origin`. */
  fieldOrigins?: Record<string, Origin>;
}

export type Known<K extends FactKind> = FactTypes[K] & Sourced;

export const originOf = <T extends Sourced>(fact: T, field: keyof T & string): Origin =>
  fact.fieldOrigins?.[field] ?? fact.origin;

const single = () => '';
const named = ({ name }: { name: string }) => name;
const namespaced = ({ namespace, name }: { namespace?: string; name: string }) => `${namespace}/${name}`;

/** Facts with the same subject describe the same thing. */
const SUBJECT: { [K in FactKind]: (fact: FactTypes[K]) => string } = {
  cluster: single,
  apiContact: (fact) => fact.server,
  apiServer: (fact) => fact.ip,
  node: named,
  pod: namespaced,
  daemonSet: namespaced,
  program: (fact) => `${fact.program} ${fact.host} ${fact.pod?.name}`,
  kubeadmConfig: single,
  serviceRange: named,
  expectedHost: named,
  flannelConfig: (fact) => `${fact.store} ${fact.location}`,
  flannelLease: (fact) => `${fact.store} ${fact.prefix} ${fact.subnets.join()}`,
  flannelLookup: (fact) => `${fact.store} ${fact.prefix}`,
  calicoPool: named,
  calicoBlock: (fact) => `${fact.cidr} ${fact.node}`,
  calicoSettings: single,
  ciliumConfig: single,
  ciliumNode: named,
  etcdMember: (fact) => `${fact.clusterId} ${fact.id}`,
  etcdEndpoint: (fact) => fact.endpoint,
  etcdAlarm: (fact) => `${fact.memberId} ${fact.alarm}`,
};

/** What the newer fact knows overrides the older one; what it does not know stays. */
function merge<T extends Sourced>(older: T, newer: T): T {
  const kept = Object.entries(older).filter(
    ([field]) => field !== 'fieldOrigins' && newer[field as keyof T] === undefined,
  );
  const fieldOrigins = kept.map(([field]) => [field, originOf(older, field as keyof T & string)] as const);
  return { ...newer, ...Object.fromEntries(kept), fieldOrigins: Object.fromEntries(fieldOrigins) };
}

const timeOf = ({ origin }: Pick<Observation, 'origin'>) => (origin.time ? Date.parse(origin.time) : 0);

/** Evidence as checks read it: one fact for each subject, with where it came from. */
export class FactIndex {
  readonly #observations: Map<FactKind, Observation[]>;
  readonly #merged = new Map<FactKind, unknown[]>();

  constructor(evidence: Evidence) {
    const oldestFirst = evidence.observations.toSorted((a, b) => timeOf(a) - timeOf(b));
    this.#observations = groupBy(oldestFirst, ({ kind }) => kind);
  }

  all<K extends FactKind>(kind: K): Known<K>[] {
    if (!this.#merged.has(kind)) this.#merged.set(kind, this.#merge(kind));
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

  #of<K extends FactKind>(kind: K): ObservationOf<K>[] {
    return (this.#observations.get(kind) ?? []) as ObservationOf<K>[];
  }

  #merge<K extends FactKind>(kind: K): Known<K>[] {
    const bySubject = new Map<string, Known<K>>();
    for (const { origin, facts } of this.#of(kind)) {
      for (const fact of facts) {
        const known = { ...fact, origin: fact.line ? { ...origin, line: fact.line } : origin };
        const subject = SUBJECT[kind](fact);
        const older = bySubject.get(subject);
        bySubject.set(subject, older ? merge(older, known) : known);
      }
    }
    return [...bySubject.values()];
  }
}
