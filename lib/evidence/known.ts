import type { Origin } from './evidence';
import type { FactKind, FactTypes } from './facts';

export interface Sourced {
  origin: Origin;
  /** For a fact merged from several observations: the fields that came from elsewhere than `origin`. */
  fieldOrigins?: Record<string, Origin>;
}

export type Known<K extends FactKind> = FactTypes[K] & Sourced;

export const originOf = <T extends Sourced>(fact: T, field: keyof T & string): Origin =>
  fact.fieldOrigins?.[field] ?? fact.origin;

/** What the newer fact knows overrides the older one, apart from the fields in `stay`. */
export function mergeKeeping<T extends Sourced>(older: T, newer: T, stay?: readonly PropertyKey[]): T {
  const isKept = (field: string) => newer[field as keyof T] === undefined || stay?.includes(field);
  const kept = Object.entries(older).filter(([field]) => field !== 'fieldOrigins' && isKept(field));
  const fieldOrigins = kept.map(([field]) => [field, originOf(older, field as keyof T & string)] as const);
  return { ...newer, ...Object.fromEntries(kept), fieldOrigins: Object.fromEntries(fieldOrigins) };
}

/** What the newer fact knows overrides the older one; what it does not know stays. */
export const merge = <T extends Sourced>(older: T, newer: T): T => mergeKeeping(older, newer);

export type Namespaced = Sourced & { name: string; namespace?: string };

/** Merges each fact that lacks its namespace into the one of the same name that has one. */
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
