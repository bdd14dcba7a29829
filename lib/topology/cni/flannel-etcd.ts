import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { Flags, FlannelLeaseFact } from '@/lib/evidence/facts';
import { quoteValue, type Quote } from '@/lib/topology/quote';
import { standing } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { commonest, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { isAtLeast } from '@/lib/util/version';
import { flannelVersion } from './agents';

const DEFAULT_PREFIX = '/coreos.com/network';

export type EtcdStore = FlannelLeaseFact['store'];

export const STORE_TITLES: Record<EtcdStore, string> = { 'etcd-v2': 'v2', 'etcd-v3': 'v3' };

/** Where a flannel that takes its subnets from etcd looks, and what it finds there. */
export interface FlannelEtcd {
  prefix: string;
  /** flanneld's own word that it finds no config. */
  complaints: Known<'event'>[];
  /** Undefined when neither flannel's log, its version nor any lease shows which API it speaks. */
  store: EtcdStore | undefined;
  config: Known<'flannelConfig'> | undefined;
  leases: Known<'flannelLease'>[];
}

/** Whatever runs flanneld: its DaemonSets, and processes on hosts. */
type Runner = { flags?: Flags };

const flagOf = (runners: Runner[], flag: string) => runners.map(({ flags }) => flags?.[flag]).find(Boolean);

const COMPLAINTS = ['flannel-no-v2-config', 'flannel-no-v3-config', 'flannel-no-v2-api'] as const;

const complaintsIn = memoise((facts: FactIndex): Known<'event'>[] => {
  const hosts = unique(facts.all('event').flatMap(({ origin }) => origin.host ?? []));
  return hosts.flatMap((host) =>
    COMPLAINTS.flatMap((type) => standing(facts.host(host), type, 'flannel-started') ?? []),
  );
});

/** etcd's v2 error names only as much of the key as it had to read. */
function prefixMissedIn(facts: FactIndex): string | undefined {
  const path = complaintsIn(facts).find(({ subject }) => subject)?.subject;
  if (!path) return undefined;
  if (path.endsWith('/config')) return path.slice(0, -'/config'.length);
  const written = facts.all('flannelConfig').find(({ location }) => `${location}/`.startsWith(`${path}/`));
  return written?.location ?? (path.endsWith('/network') ? path : `${path}/network`);
}

function usesEtcd(facts: FactIndex, runners: Runner[]): boolean {
  if (flagOf(runners, 'kube-subnet-mgr') === 'true') return false;
  if (flagOf(runners, 'etcd-endpoints') ?? flagOf(runners, 'etcd-prefix')) return true;
  if (facts.all('node').some((node) => node.flannel?.managed)) return false;
  return (
    complaintsIn(facts).length > 0 ||
    facts.all('flannelLease').length > 0 ||
    facts.all('flannelConfig').some(({ store }) => store !== 'configmap') ||
    facts.all('flannelLookup').some(({ configured, hasConfig }) => configured || hasConfig)
  );
}

function prefixInUse(facts: FactIndex, runners: Runner[]): string {
  const lookups = facts.all('flannelLookup');
  const prefix =
    flagOf(runners, 'etcd-prefix') ??
    facts.all('event').find(({ type }) => type === 'flannel-etcd-prefix')?.subject ??
    (flagOf(runners, 'etcd-endpoints') && DEFAULT_PREFIX) ??
    lookups.find(({ configured }) => configured)?.prefix ??
    facts.all('setting').find(({ area, name }) => area === 'flanneld' && name === 'etcd-prefix')?.value ??
    prefixMissedIn(facts) ??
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
  const complaints = complaintsIn(facts);
  const byLog = complaints[0] && (complaints[0].type === 'flannel-no-v3-config' ? 'etcd-v3' : 'etcd-v2');
  const store = byLog ?? (speaksV3 === undefined ? commonest(leases.map((lease) => lease.store)) : byVersion);
  const configs = facts.all('flannelConfig').filter(({ location }) => location === prefix);
  return {
    prefix,
    store,
    complaints,
    config: configs.find((config) => config.store === store) ?? configs[0],
    leases: leases.filter((lease) => lease.store === store),
  };
}

export const flannelEtcdOf = memoise(({ facts, network }: Topology) =>
  network.ipam === 'flannel-etcd' ? flannelEtcd(facts, network.agents) : undefined,
);

/** One store's key <prefix>/config. */
export interface ConfigKey {
  store: EtcdStore;
  prefix: string;
  origin: Origin;
}

/** Where a config was found, read or written. */
export function configKeys(facts: FactIndex): ConfigKey[] {
  return [
    ...facts.all('flannelLookup').filter(({ hasConfig }) => hasConfig),
    ...facts
      .all('flannelConfig')
      .flatMap(({ store, location, origin }) =>
        store === 'configmap' ? [] : { store, prefix: location, origin },
      ),
  ];
}

export const quoteKey = ({ origin, store, prefix }: ConfigKey, state: string): Quote =>
  quoteValue(origin, `etcd ${STORE_TITLES[store]} store`, `${prefix}/config`, state);
