import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { Flags, FlannelLeaseFact } from '@/lib/evidence/facts';
import { commonest } from '@/lib/util/collections';
import { isAtLeast } from '@/lib/util/version';
import { flannelVersion } from './agents';

const DEFAULT_PREFIX = '/coreos.com/network';

/** Where a flannel that takes its subnets from etcd looks, and what it finds there. */
export interface FlannelEtcd {
  prefix: string;
  /** Undefined when neither flannel's version nor any lease shows which API it speaks. */
  store: FlannelLeaseFact['store'] | undefined;
  config: Known<'flannelConfig'> | undefined;
  leases: Known<'flannelLease'>[];
}

/** Whatever runs flanneld: its DaemonSets, and processes on hosts. */
type Runner = { flags?: Flags };

const flagOf = (runners: Runner[], flag: string) => runners.map(({ flags }) => flags?.[flag]).find(Boolean);

function usesEtcd(facts: FactIndex, runners: Runner[]): boolean {
  if (flagOf(runners, 'kube-subnet-mgr') === 'true') return false;
  if (flagOf(runners, 'etcd-endpoints') ?? flagOf(runners, 'etcd-prefix')) return true;
  if (facts.all('node').some((node) => node.flannel?.managed)) return false;
  return (
    facts.all('flannelLease').length > 0 ||
    facts.all('flannelConfig').some(({ store }) => store !== 'configmap') ||
    facts.all('flannelLookup').some(({ configured, hasConfig }) => configured || hasConfig)
  );
}

function prefixInUse(facts: FactIndex, runners: Runner[]): string {
  const lookups = facts.all('flannelLookup');
  const prefix =
    flagOf(runners, 'etcd-prefix') ??
    (flagOf(runners, 'etcd-endpoints') && DEFAULT_PREFIX) ??
    lookups.find(({ configured }) => configured)?.prefix ??
    commonest(facts.all('flannelLease').map((lease) => lease.prefix)) ??
    facts.all('flannelConfig').find(({ store }) => store !== 'configmap')?.location ??
    lookups.find(({ hasConfig }) => hasConfig)?.prefix ??
    DEFAULT_PREFIX;
  return prefix.replace(/\/$/, '');
}

export const hostFlannelVersion = (facts: FactIndex): string | undefined =>
  facts.all('setting').find(({ area, name }) => area === 'flanneld' && name === 'version')?.value;

export function flannelEtcd(facts: FactIndex, agents: Known<'daemonSet'>[]): FlannelEtcd | undefined {
  const runners = [...agents, ...facts.all('program').filter(({ program }) => program === 'flanneld')];
  if (!usesEtcd(facts, runners)) return undefined;
  const prefix = prefixInUse(facts, runners);
  const leases = facts.all('flannelLease').filter((lease) => lease.prefix === prefix);
  const speaksV3 = isAtLeast(flannelVersion(agents) ?? hostFlannelVersion(facts), '0.18.0');
  const byVersion = speaksV3 ? 'etcd-v3' : 'etcd-v2';
  const store = speaksV3 === undefined ? commonest(leases.map((lease) => lease.store)) : byVersion;
  const configs = facts.all('flannelConfig').filter(({ location }) => location === prefix);
  return {
    prefix,
    store,
    config: configs.find((config) => config.store === store) ?? configs[0],
    leases: leases.filter((lease) => lease.store === store),
  };
}
