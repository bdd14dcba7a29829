import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf, type Known } from '@/lib/evidence/known';
import { backendOf, deviceOf } from '@/lib/knowledge/cnis/devices';
import { flannel as profile } from '@/lib/knowledge/cnis/flannel';
import type { Site } from '@/lib/knowledge/cnis/profile';
import { isPartOf } from '@/lib/knowledge/cnis';
import { familyOf, formatAddress, inAny, overlaps, toRange } from '@/lib/net/range';
import type { Machine } from '@/lib/topology/machines';
import { rangeSettings } from '@/lib/topology/range-settings';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { commonest } from '@/lib/util/collections';
import { flannelEtcd, type FlannelEtcd } from './flannel-etcd';
import { withHostEvidence } from './flannel-hosts';
import { podCidrIpam } from './pod-cidr';
import { dataPathOf, type CniFacts, type CniReader, type DataPath, type NetworkInput } from './pod-network';

type Config = Known<'flannelConfig'>;

export const usesFlannel = ({ network }: ClusterView): boolean => isPartOf(profile.id, network.cni);

function k3sBackend(facts: FactIndex): string | undefined {
  const setting = facts.all('setting').find(({ area, name }) => area === 'k3s' && name === 'flannel-backend');
  const backend = setting?.value.replace('-native', '');
  return backend && backendOf(profile, backend) ? backend : undefined;
}

/** What the nodes run counts before the config, which flanneld reads only when it starts. */
function pathInUse(
  { facts, install }: NetworkInput,
  config: Config | undefined,
  attachments: CniFacts['attachments'],
): DataPath | null {
  const ends = [...attachments.values()];
  const backend = commonest(ends.map((end) => end.backend)) ?? config?.backend ?? k3sBackend(facts);
  if (!backend) return null;
  const inForce = config?.backend === backend ? config : undefined;
  const vni = commonest(ends.map((end) => end.vni)) ?? inForce?.vni;
  const known = backendOf(profile, backend, vni);
  if (!known) return { backend, transport: null, vni: null, overhead: null, mtu: null };
  // Nodes do not publish a VXLAN port, but a config that sets none means the kernel's.
  const configured = inForce && (inForce.port ?? backendOf(profile, backend)?.udpPort);
  const port = commonest(ends.map((end) => end.port)) ?? configured;
  const assumed = !!known.udpPort && !port && !install.profile.cni?.builtIn;
  return dataPathOf(known, {
    port,
    vni,
    assumed,
    mtu: inForce?.mtu ? inForce.mtu - known.overhead : undefined,
  });
}

const networksOf = (config: Config | undefined) =>
  config ? rangeSettings(config.networks, 'flannel Network', config.origin) : [];

/** The others are the same net-conf.json, read from a host's disk. */
const isInCluster = ({ location }: Config): boolean => /^[\w-]+\/[\w-]+$/.test(location);

export function flannelConfigMapOf({ network: { flannelConfig } }: ClusterView): Site['configMap'] {
  const [namespace, name] =
    flannelConfig && isInCluster(flannelConfig) ? flannelConfig.location.split('/') : [];
  return namespace && name ? { namespace, name } : undefined;
}

/** An upgrade can leave the old namespace's ConfigMap behind, so prefer the one that the agent mounts. */
function flannelConfigMap(facts: FactIndex, agents: Known<'daemonSet'>[]): Config | undefined {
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
  return { ...ipam, pools: [...ipam.pools, ...ownPools], attachments };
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
      attachments.set(machine.name, {
        endpoint: endpoint ?? null,
        backend: backend ?? null,
        vni: vni ?? null,
        port: null,
        vtepMac: vtepMac ?? null,
        origin,
      });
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

/** k3s runs flannel inside its own process unless told not to. */
export function builtIntoK3s(facts: FactIndex): string | undefined {
  const servers = facts.all('node').flatMap(({ rancher }) => (rancher?.mode === 'server' ? rancher : []));
  const builtIn = servers.every(
    ({ distribution, flags }) => distribution === 'k3s' && flags['flannel-backend'] !== 'none',
  );
  return servers.length > 0 && builtIn && facts.all('node').some((node) => node.flannel)
    ? 'flannel'
    : undefined;
}

export const flannelDeviceFor = (backend: string, vni: number | null | undefined): string | undefined =>
  deviceOf(backendOf(profile, backend), vni);

function addressIn(cidr: string, offset: bigint): string {
  const { family, first } = toRange(cidr);
  return formatAddress(family, first + offset);
}

const hasPodIn = ({ pods }: Machine, cidr: string): boolean =>
  pods.some(
    ({ phase, hostNetwork, ips = [] }) =>
      phase === 'Running' && !hostNetwork && ips.some((ip) => inAny([cidr], ip)),
  );

export const flannelReader: CniReader = {
  read(input, { agents }) {
    const etcd = flannelEtcd(input.facts, agents);
    const config = etcd ? etcd.config : flannelConfigMap(input.facts, agents);
    const network = withHostEvidence(
      input,
      etcd ? withEtcdLeases(input, etcd) : withKubeSubnetManager(input, config),
    );
    return {
      ...network,
      flannelConfig: config,
      dataPath: pathInUse(input, config, network.attachments),
    };
  },
  byConfiguration: ({ facts, install }) =>
    install.profile.cni?.builtIn &&
    install.profile.cni.name === profile.id &&
    !facts.all('node').some((node) => node.rancher?.flags['flannel-backend'] === 'none')
      ? profile.id
      : undefined,
  runsOnHosts: (facts) => facts.all('program').some(({ program }) => program === profile.hostUnit),
  leftFiles: (facts) =>
    !!facts.one('subnetEnv') || facts.all('fileCopy').some(({ file }) => profile.named.test(file)),
  wayTo({ backend, vni }, _, cidr, endpoint) {
    const device = flannelDeviceFor(backend, vni);
    if (backend === 'vxlan') return { via: cidr.replace(/\/.*/, ''), device };
    if (backend === 'host-gw' || backend === 'ipip') return { via: endpoint, device };
    return device ? { device } : undefined;
  },
  addressesOf({ network }, machine, block) {
    const backend = machine.end?.backend;
    if (!backend || !block) return [];
    if (flannelDeviceFor(backend, null)) return [addressIn(block, 0n)];
    // The node's first pod makes the bridge. Canal has none.
    const hasBridge = backend === 'host-gw' && network.cni === profile.id && hasPodIn(machine, block);
    return hasBridge ? [addressIn(block, 1n)] : [];
  },
};
