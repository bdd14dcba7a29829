import { z } from 'zod';
import type { ApiObject, KindReader } from './api-object';
import { cidr, listOf, maybe, numberText, text, wholeNumber } from './values';
import type { CalicoSettingsFact } from '@/lib/evidence/facts';

/** The CNI config is a template, with placeholders that make it invalid JSON. */
function ipamOf(cniConfig = ''): CalicoSettingsFact['ipam'] {
  return (['calico-ipam', 'host-local'] as const).find((type) => cniConfig.includes(`"${type}"`));
}

export function calicoConfigOf(configMap: ApiObject): CalicoSettingsFact {
  const backend = configMap.name.includes('canal') ? 'none' : configMap.data('calico_backend', text);
  return {
    ipam: ipamOf(configMap.data('cni_network_config', text)),
    backend: (['bird', 'vxlan', 'none'] as const).find((known) => known === backend?.toLowerCase()),
    datastore: configMap.data('etcd_endpoints', text) ? 'etcd' : 'kubernetes',
    mtu: configMap.data('veth_mtu', numberText) || undefined,
  };
}

const felix = z.object({
  vxlanPort: maybe(wholeNumber),
  vxlanVNI: maybe(wholeNumber),
  wireguardEnabled: maybe(z.boolean()),
});

export const felixReader: KindReader = {
  lists: [],
  read(object) {
    // The others override it for one node.
    const spec = object.name === 'default' ? object.field('spec', felix) : undefined;
    if (!spec) return {};
    return {
      calicoSettings: [
        { vxlanPort: spec.vxlanPort, vxlanVni: spec.vxlanVNI, wireguard: spec.wireguardEnabled },
      ],
    };
  },
};

const installation = z.object({
  cni: maybe(z.object({ type: maybe(text), ipam: maybe(z.object({ type: maybe(text) })) })),
  calicoNetwork: maybe(
    z.object({
      bgp: maybe(text),
      mtu: maybe(wholeNumber),
      ipPools: listOf(z.object({ cidr: maybe(cidr), encapsulation: maybe(text) })),
    }),
  ),
});

function operatorIpam({ cni }: z.infer<typeof installation>): CalicoSettingsFact['ipam'] {
  const type = cni?.ipam?.type ?? cni?.type ?? 'Calico';
  if (type === 'Calico') return 'calico-ipam';
  return type === 'HostLocal' || type === 'GKE' ? 'host-local' : 'cloud';
}

function operatorBackend(spec: z.infer<typeof installation>): CalicoSettingsFact['backend'] {
  const bgp = spec.calicoNetwork?.bgp;
  if (bgp === 'Enabled') return 'bird';
  if (operatorIpam(spec) !== 'calico-ipam') return 'none';
  return bgp === 'Disabled' ? 'vxlan' : undefined;
}

export const installationReader: KindReader = {
  lists: [],
  read(object) {
    const spec = object.name === 'default' ? object.field('spec', installation) : undefined;
    if (!spec) return {};
    const settings: CalicoSettingsFact = {
      ipam: operatorIpam(spec),
      backend: operatorBackend(spec),
      datastore: 'kubernetes',
      mtu: spec.calicoNetwork?.mtu || undefined,
      byOperator: true,
      encapsulation: (['vxlan', 'ipip'] as const).find((name) =>
        spec.calicoNetwork?.ipPools[0]?.encapsulation?.toLowerCase().startsWith(name),
      ),
    };
    const pools = (spec.calicoNetwork?.ipPools ?? []).flatMap((pool) => pool.cidr ?? []);
    const definedBy = 'Installation ipPools';
    return {
      calicoSettings: [settings],
      statedRange: pools.map((range) => ({ type: 'pool', cidr: range, definedBy })),
    };
  },
};
