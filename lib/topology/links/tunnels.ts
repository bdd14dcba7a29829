import type { LinkFact } from '@/lib/evidence/facts';
import { backendOfDevice } from '@/lib/knowledge/cnis/devices';
import { KERNEL_VXLAN_PORT } from '@/lib/knowledge/cnis/profile';

/** Undefined for a device that is not VXLAN. */
export function vxlanPortOf({ name, vxlan }: Pick<LinkFact, 'name' | 'vxlan'>): number | undefined {
  if (vxlan) return vxlan.port || KERNEL_VXLAN_PORT;
  const backend = backendOfDevice(name);
  return backend?.name === 'vxlan' && !backend.ovsPort ? backend.udpPort : undefined;
}
