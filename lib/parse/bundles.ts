/** Finds the bundles among the paths of a folder or an archive, and says what each of their files is. */
import type { Place } from './transcript/split';
import { POD_HOST_PREFIX } from '@/lib/evidence/facts/host';
import { BUNDLES } from '@/lib/knowledge/bundles';
import type { BundleProfile, Pattern } from '@/lib/knowledge/bundles/bundle';
import { NESTED_BUNDLE } from '@/lib/knowledge/bundles/common';
import { isSystemLog } from '@/lib/knowledge/bundles/system-pods';
import { memoise } from '@/lib/util/memoise';

type Names = Partial<Record<string, string>>;

export interface Route {
  role: 'lists' | 'objects' | 'outputs' | 'copies' | 'texts' | 'podLogs';
  pattern: Pattern;
  place: Place;
  pod?: string;
}

export interface Bundle {
  profile: BundleProfile;
  /** Its folder, as "./" or "./a/b/". Empty when what was given is itself one of its folders. */
  top: string;
  /** All that are its own, by their paths as given. One without a route is left unread. */
  files: Map<string, Route | undefined>;
}

/** Stands for the folder that was given, whose name is not known. */
const GIVEN = '.';
/** What people put beside a bundle's own folders: a paste, or a host report. */
const ADDED = /^[^/]+\.(?:txt|md)$/;

const SYNTAX: Names = { '.': '\\.', '*': '[^/]*', '**': '.*', '}': ')' };

const sourceOf = (pattern: Pattern) =>
  pattern.replace(
    /\{(\w+)([:}])|\*\*?|[.}]/g,
    (sign, name?: string, end?: string) => SYNTAX[sign] ?? `(?<${name}>${end === '}' ? '[^/]+)' : ''}`,
  );

const compiled = new Map<Pattern, RegExp>();

/** The names in a path that fits. */
function match(pattern: Pattern, path: string): Names | undefined {
  const expression = compiled.get(pattern) ?? new RegExp(`^(?:${sourceOf(pattern)})$`);
  compiled.set(pattern, expression);
  const found = expression.exec(path);
  if (!found) return undefined;
  return Object.fromEntries(Object.entries(found.groups ?? {}).filter(([, name]) => name !== GIVEN));
}

const markOf = memoise(
  ({ marks }: BundleProfile) => new RegExp(`(?<=^|/)(?:${marks.map(sourceOf).join('|')})$`),
);

const rulesOf = memoise((profile: BundleProfile) => [
  ...(['lists', 'objects', 'texts'] as const).flatMap((role) =>
    (profile[role] ?? []).map((pattern) => ({ role, pattern, value: '' })),
  ),
  ...(['outputs', 'copies'] as const).flatMap((role) =>
    Object.entries(profile[role] ?? {}).map(([pattern, value]) => ({ role, pattern, value })),
  ),
  ...(profile.podLogs ?? []).map((pattern) => ({ role: 'podLogs' as const, pattern, value: '' })),
  { role: 'texts' as const, pattern: NESTED_BUNDLE, value: '' },
]);

const plain = (path: string) => path.replace(/\.gz$/, '');
const rooted = (path: string) => `${GIVEN}/${plain(path)}`;
const hostOf = ({ host, pod }: Names) => host ?? (pod && POD_HOST_PREFIX + pod);

function podLogPlace(names: Names, path: string): Place {
  const { host, ns, pod, container } = names;
  if (host ?? !pod) return { host, path: `/var/log/containers/${pod ?? container}.log` };
  const words = ['kubectl logs', ns && `-n ${ns}`, pod, container && `-c ${container}`];
  return { host: hostOf(names), path, command: words.filter(Boolean).join(' ') };
}

function routeOf({ profile, top }: Bundle, given: string): Route | undefined {
  const [below, path] = [rooted(given).slice(top.length), plain(given)];
  for (const { role, pattern, value } of rulesOf(profile)) {
    const names = match(pattern, below);
    if (!names) continue;
    if (role === 'podLogs') {
      const place = { ...podLogPlace(names, path), verbatim: true };
      return isSystemLog(names) ? { role, pattern, place, pod: names.pod } : undefined;
    }
    const filled = value.replace(/\{(\w+)\}/g, (_, name: string) => names[name] ?? '');
    const place = {
      host: names.host,
      path: role === 'copies' ? filled : path,
      command: role === 'outputs' ? filled : undefined,
      verbatim: role !== 'texts',
    };
    return { role, pattern, place };
  }
  return undefined;
}

function owns({ profile, top }: Bundle, given: string): boolean {
  const below = rooted(given).slice(top.length);
  if (markOf(profile).test(below)) return true;
  return profile.owns?.some((pattern) => match(pattern, below)) ?? !ADDED.test(below);
}

function leaveCopiesOfLogs({ profile: { podLogs = [] }, files }: Bundle): void {
  const first = new Map<string, number>();
  for (const { pod, pattern } of [...files.values()].flatMap((route) => route ?? []))
    if (pod) first.set(pod, Math.min(first.get(pod) ?? Infinity, podLogs.indexOf(pattern)));
  for (const [path, route] of files)
    if (route?.pod && first.get(route.pod) !== podLogs.indexOf(route.pattern)) files.set(path, undefined);
}

/** The bundles that a path lies in, the outermost first. */
function around(path: string, byTop: Map<string, Bundle[]>): Bundle[] {
  const full = rooted(path);
  const ends = [0, ...[...full.matchAll(/\//g)].map(({ index }) => index + 1)];
  return ends.flatMap((end) => byTop.get(full.slice(0, end)) ?? []);
}

/** A file goes to the outermost bundle that reads it, so one's own folders are not taken for another. */
export function bundlesIn(paths: readonly string[]): Bundle[] {
  const byTop = new Map<string, Bundle[]>();
  for (const profile of BUNDLES) {
    const starts = paths.map(rooted).map((path) => [path, path.search(markOf(profile))] as const);
    for (const top of new Set(starts.flatMap(([path, at]) => (at < 0 ? [] : path.slice(0, at)))))
      byTop.set(top, [...(byTop.get(top) ?? []), { profile, top, files: new Map() }]);
  }
  if (byTop.size === 0) return [];
  for (const path of paths) {
    const claims = around(path, byTop).map((bundle) => ({ bundle, route: routeOf(bundle, path) }));
    const claim = claims.find(({ route }) => route) ?? claims.findLast(({ bundle }) => owns(bundle, path));
    claim?.bundle.files.set(path, claim.route);
  }
  const bundles = [...byTop.values()].flat().filter(({ files }) => files.size > 0);
  bundles.forEach(leaveCopiesOfLogs);
  return bundles;
}

/** A bundle's files that fit, in the order of the patterns. */
export const filesAt = ({ top, files }: Bundle, patterns: Pattern[] = []): string[] =>
  patterns.flatMap((pattern) =>
    [...files.keys()].filter((path) => match(pattern, rooted(path).slice(top.length))),
  );

/** The path of a bundle's own folder. `given` is that of the folder or archive that it was found in. */
export const folderOf = ({ top }: Bundle, given: string): string => `${given}${top.slice(GIVEN.length, -1)}`;

export function hostInFolder(bundle: Bundle, given: string): string | undefined {
  const { folder } = bundle.profile.host ?? {};
  return folder && hostOf(match(`(**/)?${folder}`, folderOf(bundle, given)) ?? {});
}
