/** What k3s and RKE2 share. */
import { clientFilesIn, type ClientFiles, type Installer } from './installer';

export type RancherId = 'k3s' | 'rke2';

export const RANCHER_CONFIGS = '/etc/rancher';
export const RANCHER_DATA = '/var/lib/rancher';
export const RANCHER_RANGES = { pods: '10.42.0.0/16', services: '10.43.0.0/16' };

export const configOf = (id: RancherId): string => `${RANCHER_CONFIGS}/${id}/config.yaml`;

export const etcdFiles = (id: RancherId, client: string): ClientFiles =>
  clientFilesIn(`${RANCHER_DATA}/${id}/server/tls/etcd`, 'server-ca.crt', `${client}.crt`, `${client}.key`);

export const rancher = (id: RancherId) =>
  ({
    marks: { version: `+${id}`, process: { name: id, serves: ['server', 'agent', 'init'] } },
    paths: {
      config: configOf(id),
      kubeletFlags: [`${RANCHER_CONFIGS}/${id}`, '/etc/systemd/system'],
      apiCertificate: `${RANCHER_DATA}/${id}/server/tls/serving-kube-apiserver.crt`,
      data: RANCHER_DATA,
    },
    traits: { toleratesSwap: true, evictsLate: true, isBundle: true, tunnelsToPods: true },
    ranges: RANCHER_RANGES,
  }) satisfies Partial<Installer>;
