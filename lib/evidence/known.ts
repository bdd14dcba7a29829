import type { Origin } from './evidence';
import type { FactKind, FactTypes, NodeCondition, NodeFact } from './facts';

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
  const repeated =
    'conditions' in newer && onlyRepeatsConditions(older as Partial<NodeFact>, newer as Partial<NodeFact>);
  // A play recap names a host, and says nothing of its roles.
  const isRecap = 'recap' in newer && newer.recap !== undefined;
  const isKept = (field: string) =>
    newer[field as keyof T] === undefined ||
    (isRecap && field === 'roles') ||
    (repeated && field === 'conditions');
  const kept = Object.entries(older).filter(([field]) => field !== 'fieldOrigins' && isKept(field));
  const fieldOrigins = kept.map(([field]) => [field, originOf(older, field as keyof T & string)] as const);
  return { ...newer, ...Object.fromEntries(kept), fieldOrigins: Object.fromEntries(fieldOrigins) };
}

/** A table shows only whether a node is Ready. The reason, and the other conditions, still hold while that agrees. */
function onlyRepeatsConditions(
  older: Pick<NodeFact, 'conditions'>,
  newer: Pick<NodeFact, 'conditions'>,
): boolean {
  const agrees = ({ type, status, reason }: NodeCondition) =>
    !reason &&
    older.conditions?.some((old) => old.type === type && (old.status === 'True') === (status === 'True'));
  return newer.conditions?.every(agrees) ?? false;
}

type Namespaced = Known<'pod' | 'daemonSet'>;

/** A pasted row may lack its namespace. It then is the object of the same name that has one. */
export function withNamespaces(facts: Namespaced[]): Namespaced[] {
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
