/** Which other finding explains a link's failed pings. */
import type { Cause } from '@/lib/checks/check';
import type { Finding } from '@/lib/checks/finding';
import { LinkEffects } from '@/lib/checks/link-effects';
import type { Topology } from '@/lib/topology/topology';
import { isFreeOf, probedLinks, type ProbedLink } from './failed-links';

function canCause({ breaks }: Pick<Cause, 'breaks'>, { trouble, probes }: ProbedLink): boolean {
  if (trouble !== 'down') return trouble === 'full-size-lost' && breaks.includes('packet-size');
  const isUnderlayDown = probes.every(({ outcome }) => outcome === 'underlay-down');
  return isUnderlayDown ? breaks.includes('underlay') : !breaks.includes('packet-size');
}

/** A finding that names its links explains only those. Any other must be on an end none of whose links work. */
export function causeFinder(topology: Topology, causes: Cause[]): (link: ProbedLink) => Finding | undefined {
  const byId = new Map(causes.map((cause) => [cause.id, cause]));
  const effects = new LinkEffects(causes);
  const working = probedLinks(topology).filter((link) => isFreeOf(link, 'down'));
  const partlyWell = new Set(working.flatMap(({ ends }) => ends));
  const unspecific = causes
    .filter(({ links }) => links.length === 0)
    .map((finding) => ({ finding, nodes: new Set(finding.nodes) }));

  return (link) => {
    const [a, b] = link.ends;
    const named = effects
      .between({ name: a.name, isAttached: true }, { name: b.name, isAttached: true })
      .filter(({ finding }) => canCause(byId.get(finding.id) ?? { breaks: [] }, link));
    const cutOff = link.ends.filter((end) => !partlyWell.has(end));
    const bears = (nodes: Set<string>) =>
      nodes.size === 0 ? cutOff.length > 0 : cutOff.some(({ name }) => nodes.has(name));
    const cause =
      named.find(({ state }) => state === 'broken') ??
      named[0] ??
      unspecific.find(({ finding, nodes }) => canCause(finding, link) && bears(nodes));
    return cause?.finding;
  };
}
