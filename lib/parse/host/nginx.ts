import type { Format } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { groupBy } from '@/lib/util/collections';
import { hasLine, markMatching, wordsOf } from './lines';
import { filesIn } from './shown-files';

interface Block {
  heading: string[];
  line: Line;
  directives: string[][];
}

const OWN_LINE = /^(?:#|\}$|[a-z_]+\b.*[;{}]$)/;

/** Upstream and server blocks hold no others in a stream, so their nesting need not be followed. */
function blocksIn(lines: Line[]): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (const line of lines) {
    for (const statement of line.text.replace(/#.*/, '').split(/(?<=[;{}])/)) {
      const words = wordsOf(statement.slice(0, -1));
      if (statement.endsWith('{')) blocks.push((open = { heading: words, line, directives: [] }));
      else if (statement.endsWith('}')) open = undefined;
      else if (statement.endsWith(';')) open?.directives.push(words);
    }
  }
  return blocks;
}

const valuesOf = ({ directives }: Block, name: string) =>
  directives.flatMap(([keyword, value]) => (keyword === name && value ? [value] : []));

export const nginx: Format = {
  name: 'nginx stream config',
  read(section, found) {
    for (const { lines } of filesIn(section, found)) {
      if (!hasLine(lines, /^(?:stream|upstream\s+\S+)\s*\{|^proxy_pass\s/)) continue;
      const blocks = blocksIn(lines);
      const upstreams = groupBy(blocks, ({ heading }) =>
        heading[0] === 'upstream' ? heading[1] : undefined,
      );
      // An HTTP proxy's target has a scheme.
      const targetOf = (block: Block) =>
        valuesOf(block, 'proxy_pass').find((target) => !/:\/\/|\$/.test(target));
      const servers = groupBy(blocks, targetOf);
      for (const [name, own] of servers) {
        const binds = own
          .flatMap((block) => valuesOf(block, 'listen'))
          .map((bind) => bind.replace(/^(?:0\.0\.0\.0:|\[::\]:)?(?=\d+$)/, '*:'));
        const direct = name.includes(':') ? [name] : [];
        const backends = upstreams.get(name)?.flatMap((block) => valuesOf(block, 'server')) ?? direct;
        found.add('balancer', { program: 'nginx', name, binds, backends }, own[0].line);
      }
      // The server block may be in another file.
      const unused = servers.size > 0 ? [] : [...upstreams];
      for (const [name, [block]] of unused)
        found.add(
          'balancer',
          { program: 'nginx', name, binds: [], backends: valuesOf(block, 'server') },
          block.line,
        );
      if (servers.size + unused.length > 0) markMatching(found, OWN_LINE, lines);
    }
  },
};
