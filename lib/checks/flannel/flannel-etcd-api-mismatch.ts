import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { quoteValue } from '@/lib/checks/quote';
import { flannelVersion } from '@/lib/topology/cni/agents';
import { flannelEtcd } from '@/lib/topology/cni/flannel-etcd';
import { usesFlannel } from './ends';
import { CONFIRM_LEASE, copyConfig, STORE_TITLES } from './etcd-keys';

export const flannelEtcdApiMismatch: Check = {
  id: 'flannel-etcd-api-mismatch',
  family: 'flannel',
  title: "flannel's config is in the other etcd store",
  explanation:
    "etcd's v2 and v3 APIs are two separate stores. flannel reads v2 through version 0.17 and v3 from 0.18, while etcdctl writes v3 by default from etcd 3.4. So the key can be there for etcdctl and missing for flanneld.",
  proof:
    "The config exists only in one store, and flannel's version or its leases show that it reads the other.",
  quietOn: ['A config in both stores', 'A wrong prefix, which has its own check'],
  remedy: 'Write the config with the API that flannel reads.',
  run(topology) {
    const { facts, network } = topology;
    const etcd = usesFlannel(topology) ? flannelEtcd(facts, network.agents) : undefined;
    if (!etcd) return NOT_APPLICABLE;
    const { prefix, store } = etcd;
    const holders = facts
      .all('flannelLookup')
      .filter((lookup) => lookup.prefix === prefix && lookup.hasConfig);
    const [holder] = holders;
    if (!holder) return facts.one('flannelLookup') ? [] : needs(GET.etcd);
    if (holders.length > 1 || holder.store === store) return [];
    if (!store) return needs('flanneld --version');
    // A v2 store that was not read is switched off; a v3 store that was not read is unknown.
    const v3WasRead = facts
      .all('flannelLookup')
      .some((lookup) => lookup.prefix === prefix && lookup.store === 'etcd-v3');
    if (!v3WasRead) return needs(GET.etcd);
    const [written, read] = [STORE_TITLES[holder.store], STORE_TITLES[store]];
    const version = flannelVersion(network.agents);
    return [
      {
        severity: 'error',
        nodes: [],
        title: `flannel reads etcd's ${read} store, but its config is only in ${written}`,
        effect: 'flanneld does not find the key, so its node gets no subnet.',
        compared: [
          { label: `${prefix}/config`, value: `${written} store`, wrong: true },
          {
            label: `flannel ${version ?? ''}`.trim(),
            value: `${read} store`,
            note: version ? undefined : 'where its leases are',
          },
        ],
        evidence: [quoteValue(holder.origin, `etcd ${written} store`, `${prefix}/config`, 'exists')],
        fix: {
          steps: [
            ...(store === 'etcd-v2'
              ? [
                  {
                    text: 'etcd 3.4 and 3.5 serve v2 only with --enable-v2, and 3.6 not at all: there, upgrade flannel to 0.18 or later instead.',
                  },
                ]
              : []),
            copyConfig(holder, store, prefix),
          ],
          confirm: CONFIRM_LEASE,
        },
      },
    ];
  },
};
