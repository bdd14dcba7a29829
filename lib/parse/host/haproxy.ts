import type { Format } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { wordsOf } from './lines';
import { filesIn } from './shown-files';

const HEADING =
  /^(?:(?:global|defaults)(?: [\w.-]+)?|(?:frontend|backend|listen|resolvers|peers)\s+[\w.:-]+(?:\s+\S*:\d+)?)$/;
const DIRECTIVE =
  /^(?:bind|server|default[_-]\w+|use_backend|mode|balance|option|timeout|log|maxconn|retries|stats|daemon|user|group|chroot|pidfile|(?:http|tcp)-\w+)\b/;

/** What grep leaves of a file whose headings it dropped. */
const LOOSE_DIRECTIVE = /^\s*(?:bind\s+\S*:\d+|server\s+[\w.-]+\s+[\w.:[\]-]+:\d+)(?:\s[^;]*)?$/;

interface Proxy {
  kind: string;
  name: string;
  binds: string[];
  servers: string[];
  uses: string[];
  lines: Line[];
}

const withHost = (bind: string) =>
  bind.replace(/^ipv[46]@/, '').replace(/^(?:0\.0\.0\.0|::)?:(?=\d+$)/, '*:');

function readDirective(proxy: Proxy, [keyword, first = '', second = '']: string[]): void {
  if (keyword === 'bind')
    proxy.binds = proxy.binds.concat(
      first
        .split(',')
        .filter((bind) => /:\d+$/.test(bind))
        .map(withHost),
    );
  if (keyword === 'default_backend' || keyword === 'use_backend') proxy.uses.push(first);
  if (keyword === 'server' && /[.:]/.test(second)) proxy.servers.push(second);
}

function proxiesIn(lines: Line[]): Proxy[] {
  const proxies: Proxy[] = [];
  for (const line of lines) {
    if (proxies.length === 0 && LOOSE_DIRECTIVE.test(line.text))
      proxies.push({ kind: 'listen', name: 'haproxy', binds: [], servers: [], uses: [], lines: [] });
    const proxy = proxies.at(-1);
    if (!proxy && !/^\s*[gdflb]/.test(line.text)) continue;
    const text = line.text.replace(/#.*/, '').trim();
    if (HEADING.test(text)) {
      const [kind = '', name = '', bind] = wordsOf(text);
      proxies.push({ kind, name, binds: bind ? [withHost(bind)] : [], servers: [], uses: [], lines: [line] });
    } else if (proxy && (text === '' || DIRECTIVE.test(text) || /^\s/.test(line.text))) {
      proxy.lines.push(line);
      readDirective(proxy, wordsOf(text));
    }
  }
  return proxies;
}

/** head, tail or a count of context lines may have cut a list of servers. */
const isCutShort = ({ filtered, typed = '' }: Section) => filtered && !/server|443/.test(typed);

export const haproxy: Format = {
  name: 'haproxy.cfg',
  read(section, found) {
    for (const file of filesIn(section, found)) {
      const proxies = proxiesIn(file.lines);
      if (!proxies.some(({ binds, servers }) => binds.length + servers.length > 0)) continue;
      const pools = new Map(
        proxies.filter(({ kind }) => kind !== 'frontend').map(({ name, servers }) => [name, servers]),
      );
      const used = new Set(proxies.flatMap(({ uses }) => uses));
      for (const { name, binds, servers, uses, lines } of proxies) {
        // A server with no port gets the one that the client asked for.
        const port = binds[0]?.split(':').at(-1);
        const behind = [...servers, ...[...new Set(uses)].flatMap((pool) => pools.get(pool) ?? [])];
        const backends = behind.map((server) =>
          server.includes(':') || !port ? server : `${server}:${port}`,
        );
        const isShown = binds.length > 0 || (backends.length > 0 && !used.has(name));
        const partial = isCutShort(section) || undefined;
        if (isShown) found.add('balancer', { program: 'haproxy', name, binds, backends, partial }, lines);
        else found.use(lines);
      }
    }
  },
};
