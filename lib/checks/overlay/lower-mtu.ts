import { cniFixes, siteOf } from '@/lib/fixes/cni';
import { cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Topology } from '@/lib/topology/topology';

export const RECREATION_WARNING =
  'Recreating pods interrupts them, and those that no controller owns do not come back.';

export function lowerMtu(topology: Topology, room: number, overhead: number): FixStep {
  return (
    cniFixes(topology).setMtu?.(siteOf(topology), room, overhead) ?? {
      text: `Give pods an MTU of ${room}, in ${cniTitle(topology.network.cni)}'s settings.`,
    }
  );
}
