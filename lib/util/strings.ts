/** A copy of plain data with each string replaced, and each key if `replaceKey` is given. `field` is the nearest key. */
export function mapStrings<T>(
  value: T,
  replace: (text: string, field: string) => string,
  replaceKey = (key: string) => key,
): T {
  function copy(inner: unknown, field: string): unknown {
    if (typeof inner === 'string') return replace(inner, field);
    if (Array.isArray(inner)) return inner.map((item) => copy(item, field));
    if (typeof inner !== 'object' || inner === null) return inner;
    return Object.fromEntries(Object.entries(inner).map(([key, item]) => [replaceKey(key), copy(item, key)]));
  }
  return copy(value, '') as T;
}

/** Every string and key in plain data, once, apart from the values of the field `except`. */
export function stringsIn(value: unknown, except?: string): Set<string> {
  const found = new Set<string>();
  function visit(inner: unknown): void {
    if (typeof inner === 'string') found.add(inner);
    else if (Array.isArray(inner)) inner.forEach(visit);
    else if (typeof inner === 'object' && inner !== null)
      for (const [key, item] of Object.entries(inner)) if (key !== except) visit([key, item]);
  }
  visit(value);
  return found;
}
