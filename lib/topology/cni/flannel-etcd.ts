import type { FactIndex, Known } from '@/lib/evidence/fact-index';
import type { FlannelLeaseFact } from '@/lib/evidence/facts';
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

const flagOf = (agents: Known<'daemonSet'>[], flag: string) =>
  agents.map(({ flags }) => flags?.[flag]).find(Boolean);

function usesEtcd(facts: FactIndex, agents: Known<'daemonSet'>[]): boolean {
  if (flagOf(agents, 'kube-subnet-mgr') === 'true') return false;
  if (flagOf(agents, 'etcd-endpoints') ?? flagOf(agents, 'etcd-prefix')) return true;
  if (facts.all('node').some((node) => node.flannel?.managed)) return false;
  return (
    facts.all('flannelLease').length > 0 ||
    facts.all('flannelConfig').some(({ store }) => store !== 'configmap') ||
    facts.all('flannelLookup').some(({ configured, hasConfig }) => configured || hasConfig)
  );
}

function prefixInUse(facts: FactIndex, agents: Known<'daemonSet'>[]): string {
  const lookups = facts.all('flannelLookup');
  const prefix =
    flagOf(agents, 'etcd-prefix') ??
    (flagOf(agents, 'etcd-endpoints') && DEFAULT_PREFIX) ??
    lookups.find(({ configured }) => configured)?.prefix ??
    commonest(facts.all('flannelLease').map((lease) => lease.prefix)) ??
    facts.all('flannelConfig').find(({ store }) => store !== 'configmap')?.location ??
    lookups.find(({ hasConfig }) => hasConfig)?.prefix ??
    DEFAULT_PREFIX;
  return prefix.replace(/\/$/, '');
}

export function flannelEtcd(facts: FactIndex, agents: Known<'daemonSet'>[]): FlannelEtcd | undefined {
  if (!usesEtcd(facts, agents)) return undefined;
  const prefix = prefixInUse(facts, agents);
  const leases = facts.all('flannelLease').filter((lease) => lease.prefix === prefix);
  const speaksV3 = isAtLeast(flannelVersion(agents), '0.18.0');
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
