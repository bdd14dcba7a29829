import type { FirewallHook, FirewallRule, PacketTest } from '@/lib/evidence/facts';
import { merge, originOf, type Known } from '@/lib/evidence/known';
import { parseRange } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { groupBy } from '@/lib/util/collections';
import type { Chain, Ruleset } from './walk';

type Zone = Known<'firewalldZone'>;

/** The saved settings stand in for those in force that were not shown. */
const inForce = (zones: Zone[]): Zone[] =>
  [...groupBy(zones, ({ name }) => name).values()].map((alike) =>
    alike.toSorted((a, b) => Number(b.permanent) - Number(a.permanent)).reduce(merge),
  );

/** What becomes of a packet that nothing in the zone allows, with the line that shows it best. */
function lastRule(zone: Zone, hook: FirewallHook): FirewallRule {
  const { name, policy, ports, masquerade } = zone;
  const type = policy?.type ?? (name === 'trusted' ? 'accept' : 'drop');
  // Whether masquerading lets pods through depends on firewalld's version.
  if (hook === 'forward' && policy)
    return { ...policy, type: masquerade && type === 'drop' ? 'opaque' : type };
  const text = `ports: ${ports?.[0]?.text.replace(/^ports: ?/, '') ?? '(none)'}`;
  return { type, tests: [], text, line: ports?.[0]?.line ?? originOf(zone, 'ports').line ?? 0 };
}

function chainOf(zone: Zone, hook: FirewallHook): Chain {
  const { name, policy, ports, services, protocols = [], richRules = [] } = zone;
  const chain = { name, origin: originOf(zone, 'ports') };
  const last = lastRule(zone, hook);
  const isStock = /^(?:drop|block|trusted)$/.test(name);
  if (hook === 'forward')
    return { ...chain, rules: [last], complete: isStock || policy !== undefined, assumed: true };
  // firewalld puts a zone's denials before what it allows.
  const rich = richRules.toSorted((a, b) => Number(a.type === 'accept') - Number(b.type === 'accept'));
  return {
    ...chain,
    rules: [...rich, ...(services ?? []), ...(ports ?? []), ...protocols, last],
    complete: isStock || ports !== undefined,
    assumed: zone.permanent || !services,
  };
}

function sourceTest(sources: string[]): PacketTest {
  const areRanges = sources.every((source) => parseRange(source));
  return areRanges ? { type: 'source', values: sources } : { type: 'opaque', values: [] };
}

/** A packet goes to the zone of its source, else to that of its interface, else to the default one. */
export function zoneRuleset(listed: Zone[], hook: FirewallHook): Ruleset[] {
  const zones = inForce(listed);
  const usual =
    zones.find(({ interfaces }) => interfaces?.some((name) => !isVirtualDevice(name))) ??
    zones.find(({ name }) => name === 'public');
  if (!usual || hook === 'output') return [];
  const goTo = ({ name }: Zone, ...tests: PacketTest[]): FirewallRule => ({
    type: 'goto',
    chain: name,
    tests,
    text: name,
    line: 0,
  });
  const rules = [
    ...zones.flatMap((zone) => (zone.sources?.length ? goTo(zone, sourceTest(zone.sources)) : [])),
    ...zones.flatMap((zone) =>
      zone.interfaces?.length ? goTo(zone, { type: 'in', values: zone.interfaces }) : [],
    ),
    goTo(usual),
  ];
  const base = { name: 'zones', origin: usual.origin, rules, complete: true, assumed: false };
  return [
    { tool: 'firewalld', base, chains: new Map(zones.map((zone) => [zone.name, chainOf(zone, hook)])) },
  ];
}
