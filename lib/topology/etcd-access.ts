import type { FactIndex } from '@/lib/evidence/fact-index';
import { familyOf } from '@/lib/net/range';
import { unique } from '@/lib/util/collections';
import type { Seat } from './etcd-roster';
import { remoteHosts } from './etcd-settings';
import type { EtcdView } from './etcd-view';
import { isRancher, type Install } from './install';

type Suggestion = NonNullable<EtcdView['suggested']>;

const filesIn = (folder: string, ca: string, cert: string, key: string) => ({
  caFile: `${folder}/${ca}`,
  certFile: `${folder}/${cert}`,
  keyFile: `${folder}/${key}`,
});

/** Where the installer leaves a client's credentials on a member's machine. */
export function clientFilesOn(machine: string, facts: FactIndex, install: Install) {
  const { installer } = install;
  if (isRancher(install)) {
    return filesIn(
      `/var/lib/rancher/${installer}/server/tls/etcd`,
      'server-ca.crt',
      'client.crt',
      'client.key',
    );
  }
  if (installer === 'k0s') {
    return filesIn(
      '/var/lib/k0s/pki',
      'etcd/ca.crt',
      'apiserver-etcd-client.crt',
      'apiserver-etcd-client.key',
    );
  }
  const external = facts.one('kubeadmConfig')?.externalEtcd;
  if (installer === 'kubespray' && external) {
    return filesIn('/etc/ssl/etcd/ssl', 'ca.pem', `member-${machine}.pem`, `member-${machine}-key.pem`);
  }
  if (external || (installer !== 'kubeadm' && installer !== 'kubespray')) return undefined;
  const folder = installer === 'kubespray' ? '/etc/kubernetes/ssl/etcd' : '/etc/kubernetes/pki/etcd';
  return filesIn(folder, 'ca.crt', 'healthcheck-client.crt', 'healthcheck-client.key');
}

/** The credentials that an API server reads etcd with. */
function apiServerFiles(facts: FactIndex): Omit<Suggestion, 'endpoints'> {
  const flags = facts.all('program').find((each) => each.flags?.['etcd-servers'])?.flags;
  return {
    caFile: flags?.['etcd-cafile'],
    certFile: flags?.['etcd-certfile'],
    keyFile: flags?.['etcd-keyfile'],
  };
}

export const urlAt = (scheme: string, host: string, port: number | string): string =>
  `${scheme}://${familyOf(host) === 6 ? `[${host}]` : host}:${port}`;

/** The URL by which a client on another machine would reach a member. */
export function clientUrlOf(clientUrls: readonly string[], addresses: readonly string[]): string | undefined {
  const advertised = clientUrls.find((url) => remoteHosts([url]).length > 0) ?? clientUrls[0];
  return advertised ?? (addresses[0] && urlAt('https', addresses[0], 2379));
}

export function suggestAccess(seats: Seat[], facts: FactIndex, install: Install): Suggestion {
  const endpoints = seats.flatMap(
    ({ clientUrls, machine }) => clientUrlOf(clientUrls, machine.addresses) ?? [],
  );
  const files = seats[0] && clientFilesOn(seats[0].machine.name, facts, install);
  return { endpoints: unique(endpoints), ...(files ?? apiServerFiles(facts)) };
}
