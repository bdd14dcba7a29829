import { quoteValue, type Quote } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { FlannelConfigFact, FlannelLookupFact } from '@/lib/evidence/facts';
import type { FixStep } from '@/lib/knowledge/fix';
import { ofFamily } from '@/lib/net/range';
import { sh } from '@/lib/util/shell';

type Store = FlannelLookupFact['store'];

export const STORE_TITLES: Record<Store, string> = { 'etcd-v2': 'v2', 'etcd-v3': 'v3' };

const etcdctl = (store: Store) => `ETCDCTL_API=${store === 'etcd-v2' ? 2 : 3} etcdctl`;
const put = (store: Store) => `${etcdctl(store)} ${store === 'etcd-v2' ? 'set' : 'put'}`;
const key = (prefix: string) => sh`${`${prefix}/config`}`;

export const readConfig = (store: Store, prefix: string): string =>
  `${etcdctl(store)} get ${key(prefix)}${store === 'etcd-v3' ? ' --print-value-only' : ''}`;

const WITH_YOUR_FLAGS = 'Add your endpoint and certificate flags.';

/** One store's key <prefix>/config. */
export interface ConfigKey {
  store: Store;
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

export function copyConfig(from: ConfigKey, store: Store, prefix: string): FixStep {
  const read = readConfig(from.store, from.prefix);
  return {
    text: `Copy the config to where flannel reads it. ${WITH_YOUR_FLAGS}`,
    command: `${put(store)} ${key(prefix)} "$(${read})"`,
  };
}

export function writeConfig(
  store: Store,
  prefix: string,
  { networks, backend }: Pick<FlannelConfigFact, 'networks' | 'backend'>,
): FixStep {
  const value = JSON.stringify({ Network: ofFamily(networks, 4)[0], Backend: { Type: backend } });
  return {
    text: `Write flannel's config, with the pod range that you want. ${WITH_YOUR_FLAGS}`,
    command: `${put(store)} ${key(prefix)} ${sh`${value}`}`,
  };
}

export const CONFIRM_LEASE: FixStep = {
  text: 'flanneld retries by itself: each node gets this file within seconds.',
  command: 'cat /run/flannel/subnet.env',
};
