import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { freeRange } from '@/lib/fixes/ranges';
import { quoteEvent } from '@/lib/topology/quote';
import { configKeys, flannelEtcdOf, quoteKey } from '@/lib/topology/cni/flannel-etcd';
import { CONFIRM_LEASE, copyConfig, readConfig, writeConfig } from '@/lib/fixes/flannel';

export const flannelEtcdConfigMissing: Check = {
  id: 'flannel-etcd-config-missing',
  family: 'flannel',
  title: "flannel's config is not in etcd",
  explanation:
    "Without --kube-subnet-mgr, flanneld reads its network from the etcd key <prefix>/config, and waits until that exists. Its default prefix is /coreos.com/network, but Red Hat's packages use /atomic.io/network, so a key written from one guide is often missed by the other's flanneld.",
  proof:
    'flannel takes its subnets from etcd, and neither store has a config under its prefix, or flanneld says that it finds none.',
  quietOn: ['flannel with the Kubernetes subnet manager'],
  remedy: 'Write the config, or point flanneld at the prefix that has it.',
  breaks: ['cni-agent-start'],
  run(topology) {
    const { facts, network, ranges } = topology;
    const etcd = flannelEtcdOf(topology);
    if (!etcd) return NOT_APPLICABLE;
    const { prefix } = etcd;
    const lookups = facts.all('flannelLookup').filter((lookup) => lookup.prefix === prefix);
    if (etcd.config || lookups.some(({ hasConfig }) => hasConfig)) return [];
    const complaints = etcd.complaints.filter(({ type }) => type !== 'flannel-no-v2-api');
    const [elsewhere] = configKeys(facts);
    const isProven = complaints.length > 0 || lookups.some(({ store }) => store === (etcd.store ?? store));
    // In a transcript, the key that the operator shows is the one that they take flannel to read.
    const isSuggested =
      elsewhere?.origin.time === null && etcd.leases.length === 0 && !facts.one('subnetEnv');
    if (!isProven && !isSuggested) return needs(`${GET.etcd} --flannel-prefix PREFIX`);
    const store = etcd.store ?? elsewhere?.store ?? 'etcd-v3';
    const fresh = {
      networks: [ranges.cluster[0]?.cidr ?? freeRange(topology)],
      backend: network.dataPath?.backend ?? 'vxlan',
    };
    return [
      {
        severity: 'error',
        nodes: [],
        title: `etcd has no flannel config at ${prefix}/config${elsewhere ? `: it is under ${elsewhere.prefix}` : ''}`,
        effect: 'flanneld waits for it when it starts, so its node gets no subnet.',
        settle: isProven
          ? undefined
          : { text: 'See whether the key is there.', command: readConfig(store, prefix) },
        evidence: [
          ...complaints.map(quoteEvent),
          ...lookups.map((lookup) => quoteKey(lookup, 'no such key')),
          ...(elsewhere ? [quoteKey(elsewhere, 'exists')] : []),
        ],
        fix: {
          steps: elsewhere
            ? [
                copyConfig(elsewhere, store, prefix),
                {
                  text: `Or start flanneld with --etcd-prefix=${elsewhere.prefix}, if other nodes already use that one.`,
                },
              ]
            : [writeConfig(store, prefix, fresh)],
          warning:
            etcd.leases.length > 0
              ? 'The Network must hold the subnets that nodes have already leased.'
              : undefined,
          confirm: CONFIRM_LEASE,
        },
      },
    ];
  },
};
