/** Lets probes confirm or refute what a firewall's rules seem to do to the tunnel. */
import { isFreeOf, probedLinks, quoteMeasured, type ProbedLink } from '@/lib/checks/overlay/failed-links';
import { isAnswered } from '@/lib/topology/links/measure-outcomes';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import type { Block } from '@/lib/topology/traffic/blocks';

const crossesTunnel = (link: ProbedLink): boolean =>
  isFreeOf(link, 'down') && link.probes.some(({ overlay }) => isAnswered(overlay));

function weigh(block: Block, links: ProbedLink[]): Block[] {
  const { machine, only, isCertain, drop, quotes } = block;
  const peers = only && new Set(only.map(({ name }) => name));
  const claimed = links.filter(({ ends }) => !peers || ends.some(({ name }) => peers.has(name)));
  const failed = claimed.filter(({ trouble }) => trouble === 'down');
  const [proof] = failed;
  // A rule aimed at the port may be newer than the pings that passed.
  const isRefuted = !(isCertain && (drop?.isAimed ?? true)) && claimed.some(crossesTunnel);
  if (!proof) return isRefuted ? [] : [block];
  const quoted = { ...block, quotes: [...quotes, quoteMeasured(proof.probes[0])] };
  if (!isRefuted) return [{ ...quoted, isCertain: true }];
  // Something lets other peers through, so these links may well fail for another reason.
  const stopped = failed.flatMap(({ ends }) => ends.filter((end) => end !== machine));
  return machine ? [{ ...quoted, only: stopped, isCertain: false }] : [];
}

export function weighedByProbes(topology: Topology, blocks: Block[]): Block[] {
  const links = probedLinks(topology);
  const held = groupBy(
    links.flatMap((link) => link.ends.map((end) => ({ end, link }))),
    ({ end }) => end,
  );
  return blocks.flatMap((block) =>
    weigh(block, block.machine ? (held.get(block.machine) ?? []).map(({ link }) => link) : links),
  );
}
