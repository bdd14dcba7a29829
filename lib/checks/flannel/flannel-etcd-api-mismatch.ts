import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { quoteEvent } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { flannelVersion } from '@/lib/topology/cni/agents';
import {
  configKeys,
  flannelEtcdOf,
  hostFlannelVersion,
  quoteKey,
  STORE_TITLES,
  type ConfigKey,
} from '@/lib/topology/cni/flannel-etcd';
import { CONFIRM_LEASE, copyConfig, readConfig } from '@/lib/fixes/flannel';

const ENABLE_V2 = {
  text: 'etcd 3.4 and 3.5 serve v2 only with --enable-v2, and 3.6 not at all: there, upgrade flannel to 0.18 or later instead.',
};

function v2IsOff(refusal: Known<'event'>, holder: ConfigKey | undefined): Problem {
  return {
    severity: 'error',
    nodes: [],
    title: "flannel speaks etcd's v2 API, which this etcd does not serve",
    effect: 'flanneld cannot read its config, so its node gets no subnet.',
    settle: holder
      ? undefined
      : { text: 'From 3.4, etcd serves only v3 by default.', command: 'etcd --version; flanneld --version' },
    evidence: [quoteEvent(refusal), ...(holder ? [quoteKey(holder, 'exists')] : [])],
    fix: {
      steps: [ENABLE_V2, ...(holder ? [copyConfig(holder, 'etcd-v2', holder.prefix)] : [])],
      confirm: CONFIRM_LEASE,
    },
  };
}

export const flannelEtcdApiMismatch: Check = {
  id: 'flannel-etcd-api-mismatch',
  family: 'flannel',
  title: "flannel's config is in the other etcd store",
  explanation:
    "etcd's v2 and v3 APIs are two separate stores. flannel reads v2 through version 0.17 and v3 from 0.18, while etcdctl writes v3 by default from etcd 3.4. So the key can be there for etcdctl and missing for flanneld.",
  proof:
    "The config exists only in one store, and flannel's log, version or leases show that it reads the other.",
  quietOn: ['A config in both stores', 'A wrong prefix, which has its own check'],
  remedy: 'Write the config with the API that flannel reads.',
  breaks: ['cni-agent-start'],
  run(topology) {
    const { facts, network } = topology;
    const etcd = flannelEtcdOf(topology);
    if (!etcd) return NOT_APPLICABLE;
    const { prefix, store, complaints } = etcd;
    const holders = configKeys(facts).filter((key) => key.prefix === prefix);
    const [holder] = holders;
    const refusal = complaints.find(({ type }) => type === 'flannel-no-v2-api');
    if (refusal && holders.every((key) => key.store !== 'etcd-v2')) return [v2IsOff(refusal, holder)];
    if (!holder) return facts.one('flannelLookup') ? [] : needs(GET.etcd);
    if (holders.some((key) => key.store === store || key.store !== holder.store)) return [];
    if (!store) return needs('flanneld --version');
    // A v2 store that was not read is switched off; a v3 store that was not read is unknown.
    const v3WasRead = facts
      .all('flannelLookup')
      .some((lookup) => lookup.prefix === prefix && lookup.store === 'etcd-v3');
    const isProven = v3WasRead || complaints.length > 0;
    // In a transcript, the store that the operator used is most likely the only one that they wrote to.
    if (!isProven && (holder.origin.time !== null || etcd.leases.length > 0)) return needs(GET.etcd);
    const [written, read] = [STORE_TITLES[holder.store], STORE_TITLES[store]];
    const version = flannelVersion(network.agents) ?? hostFlannelVersion(facts);
    return [
      {
        severity: 'error',
        nodes: [],
        title: `flannel reads etcd's ${read} store, but its config is only in ${written}`,
        effect: 'flanneld does not find the key, so its node gets no subnet.',
        settle: isProven
          ? undefined
          : { text: `See whether the ${read} store has the key.`, command: readConfig(store, prefix) },
        compared: [
          { label: `${prefix}/config`, value: `${written} store`, wrong: true },
          {
            label: `flannel ${version ?? ''}`.trim(),
            value: `${read} store`,
            note: version ? undefined : 'by its log or its leases',
          },
        ],
        evidence: [...complaints.map(quoteEvent), quoteKey(holder, 'exists')],
        fix: {
          steps: [...(store === 'etcd-v2' ? [ENABLE_V2] : []), copyConfig(holder, store, prefix)],
          confirm: CONFIRM_LEASE,
        },
      },
    ];
  },
};
