/** Where a k3s or RKE2 server keeps the cluster's data. */
import { distributionOn, rancherSetting } from '@/lib/topology/rancher';
import type { FixStep } from '@/lib/knowledge/fix';
import { RANCHER_DATA } from '@/lib/knowledge/installers/rancher';
import { copyFolder } from '@/lib/knowledge/saving';
import { eventsOn, exists } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

/** From the host's own files, or else from its Node. */
export const serverSetting = (topology: Topology, host: string, name: string): string | undefined =>
  rancherSetting(topology.facts.host(host), name)?.value ??
  topology.machines.named(host)?.node?.rancher?.flags[name];

export const serverFolder = (topology: Topology, host: string): string =>
  `${serverSetting(topology, host, 'data-dir') ?? `${RANCHER_DATA}/${distributionOn(topology.facts.host(host), topology.install)}`}/server`;

export const databaseFolder = (topology: Topology, host: string): string =>
  `${serverFolder(topology, host)}/db`;

export function datastoreOn(topology: Topology, host: string): 'etcd' | 'sqlite' | 'external' | undefined {
  const { facts, machines, etcd } = topology;
  const holds = (name: string) => exists(facts.host(host), `${databaseFolder(topology, host)}/${name}`)?.is;
  if (serverSetting(topology, host, 'datastore-endpoint')) return 'external';
  // An etcd on disk counts before every setting. Its bare folder is made on SQLite too.
  if (holds('etcd/member') || eventsOn(facts.host(host), 'rancher-peer-url-changed').length > 0)
    return 'etcd';
  // k3s renames the file once it has moved its rows to etcd.
  if (holds('state.db')) return 'sqlite';
  const runsEtcd =
    distributionOn(topology.facts.host(host), topology.install) === 'rke2' ||
    machines.named(host)?.roles.has('etcd') ||
    serverSetting(topology, host, 'cluster-init') === 'true';
  if (runsEtcd) return 'etcd';
  return etcd.layout === 'none' && machines.named(host)?.node?.rancher ? 'sqlite' : undefined;
}

export const findDatastore = (topology: Topology, on: string | undefined): FixStep => ({
  text: 'See where this server keeps the data: state.db is SQLite, and etcd/member is etcd. With neither, it is in the database that datastore-endpoint names, which needs a backup of its own.',
  on,
  command: sh`sudo find ${databaseFolder(topology, on ?? '')} -maxdepth 2 -name state.db -o -name member`,
});

export const copyDatabase = (topology: Topology, on: string | undefined): FixStep => ({
  text: "Copy the server's db folder.",
  on,
  command: copyFolder(databaseFolder(topology, on ?? '')),
  backup: true,
});
