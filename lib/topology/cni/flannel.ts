import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf, type Known } from '@/lib/evidence/known';
import { familyOf, overlaps, toRange } from '@/lib/net/range';
import { rangeSettings } from '@/lib/topology/range-settings';
import { commonest } from '@/lib/util/collections';
import { flannelEtcd, type FlannelEtcd } from './flannel-etcd';
import { withHostEvidence } from './flannel-hosts';
import { podCidrIpam } from './pod-cidr';
import { UNKNOWN_END, type CniFacts, type CniReader, type DataPath, type NetworkInput } from './pod-network';

type Config = Known<'flannelConfig'>;

const BACKENDS = new Map<string, { overhead: number; udpPort?: number; transport?: string }>([
  ['vxlan', { overhead: 50, udpPort: 8472 }],
  ['host-gw', { overhead: 0 }],
  ['wireguard', { overhead: 80, udpPort: 51820 }],
  ['ipip', { overhead: 20, transport: 'IP protocol 4' }],
  ['udp', { overhead: 28, udpPort: 8285 }],
  ['ipsec', { overhead: 77, transport: 'ESP, UDP 500 and 4500' }],
]);

function k3sBackend(facts: FactIndex): string | undefined {
  const setting = facts.all('setting').find(({ area, name }) => area === 'k3s' && name === 'flannel-backend');
  const backend = setting?.value.replace('-native', '');
  return backend && BACKENDS.has(backend) ? backend : undefined;
}

/** What the nodes run counts before the config, which flanneld reads only when it starts. */
function dataPathOf(
  facts: FactIndex,
  config: Config | undefined,
  attachments: CniFacts['attachments'],
): DataPath | null {
  const ends = [...attachments.values()];
  const backend = commonest(ends.map((end) => end.backend)) ?? config?.backend ?? k3sBackend(facts);
  if (!backend) return null;
  const inForce = config?.backend === backend ? config : undefined;
  const { overhead = null, udpPort, transport = null } = BACKENDS.get(backend) ?? {};
  const port = commonest(ends.map((end) => end.port)) ?? inForce?.port ?? udpPort;
  return {
    backend,
    transport: udpPort ? `UDP ${port}` : transport,
    vni: backend === 'vxlan' ? (commonest(ends.map((end) => end.vni)) ?? inForce?.vni ?? 1) : null,
    overhead,
    mtu: inForce?.mtu && overhead !== null ? inForce.mtu - overhead : null,
  };
}

const networksOf = (config: Config | undefined) =>
  config ? rangeSettings(config.networks, 'flannel Network', config.origin) : [];

/** The others are the same net-conf.json, read from a host's disk. */
export const isInCluster = ({ location }: Config): boolean => /^[\w-]+\/[\w-]+$/.test(location);

/** An upgrade can leave the old namespace's ConfigMap behind, so prefer the one that the agent mounts. */
export function flannelConfigMap(facts: FactIndex, agents: Known<'daemonSet'>[]): Config | undefined {
  const configs = facts.all('flannelConfig').filter(({ store }) => store === 'configmap');
  const mounted = agents.flatMap(({ namespace, configMaps = [] }) =>
    configMaps.map((name) => `${namespace}/${name}`),
  );
  return (
    configs.find(({ location }) => mounted.includes(location)) ?? configs.find(isInCluster) ?? configs[0]
  );
}

function withKubeSubnetManager(input: NetworkInput, config: Config | undefined): Omit<CniFacts, 'dataPath'> {
  const attachments: CniFacts['attachments'] = new Map();
  for (const { name, node } of input.machines.nodes) {
    const { flannel } = node;
    if (flannel === null || (flannel && !flannel.backend && !flannel.publicIp)) continue;
    attachments.set(name, {
      endpoint: flannel?.publicIp ?? flannel?.publicIpv6 ?? null,
      backend: flannel?.backend ?? null,
      vni: flannel?.vni ?? null,
      port: flannel?.port ?? null,
      vtepMac: flannel?.vtepMac ?? null,
      origin: originOf(node, 'flannel'),
    });
  }
  const ipam = podCidrIpam(input);
  const ownPools = networksOf(config)
    .filter(({ cidr }) => !ipam.pools.some((pool) => overlaps(pool.cidr, cidr)))
    .map((range) => ({ ...range, blockSize: input.ranges.nodeMask[familyOf(range.cidr)] }));
  return {
    ...ipam,
    pools: [...ipam.pools, ...ownPools],
    attachments,
  };
}

function leaseLength(config: Config | undefined, network: string): number {
  const { family, bits } = toRange(network);
  const given = family === 4 ? config?.subnetLength : config?.ipv6SubnetLength;
  return given ?? Math.max(family === 4 ? 24 : 64, bits + 2);
}

function withEtcdLeases(
  { machines }: NetworkInput,
  { config, leases }: FlannelEtcd,
): Omit<CniFacts, 'dataPath'> {
  const attachments: CniFacts['attachments'] = new Map();
  const blocks = leases.flatMap(({ subnets, publicIp, publicIpv6, backend, vni, vtepMac, origin }) => {
    const endpoint = publicIp ?? publicIpv6;
    // A lease holds no name. One whose address matches nothing is a machine all the same, unless several claim it.
    const isNew = endpoint !== undefined && !machines.knows(endpoint);
    const machine = isNew
      ? machines.place({ name: endpoint, hosts: [endpoint], origin })
      : machines.find(endpoint ?? '');
    if (machine) {
      const end = {
        endpoint: endpoint ?? null,
        backend: backend ?? null,
        vni: vni ?? null,
        vtepMac: vtepMac ?? null,
      };
      attachments.set(machine.name, { ...UNKNOWN_END, ...end, origin });
    }
    const holder = machine?.name ?? endpoint ?? 'an unknown host';
    return subnets.map((cidr) => ({ cidr, machine, holder, kind: 'lease' as const, origin }));
  });
  return {
    ipam: 'flannel-etcd',
    pools: networksOf(config).map((range) => ({ ...range, blockSize: leaseLength(config, range.cidr) })),
    blocks,
    attachments,
  };
}

export const flannelNetwork: CniReader = (input, { agents }) => {
  const etcd = flannelEtcd(input.facts, agents);
  const config = etcd ? etcd.config : flannelConfigMap(input.facts, agents);
  const network = withHostEvidence(
    input,
    etcd ? withEtcdLeases(input, etcd) : withKubeSubnetManager(input, config),
  );
  return { ...network, dataPath: dataPathOf(input.facts, config, network.attachments) };
};
