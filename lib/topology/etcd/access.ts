import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Installer } from '@/lib/knowledge/installers/installer';
import { familyOf } from '@/lib/net/range';
import { unique } from '@/lib/util/collections';
import type { Seat } from './roster';
import { isRemote } from './settings';
import type { EtcdView } from './view';
import type { Install } from '@/lib/topology/install';

type Suggestion = NonNullable<EtcdView['suggested']>;

/** Where the installer leaves a client's credentials on a member's machine. */
export const clientFilesOn = (host: string, facts: FactIndex, { datastore }: Installer, inPod?: boolean) =>
  datastore.clientFiles?.({ host, isExternal: !!facts.one('kubeadmConfig')?.externalEtcd, inPod });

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
  const advertised = clientUrls.find(isRemote) ?? clientUrls[0];
  return advertised ?? (addresses[0] && urlAt('https', addresses[0], 2379));
}

export function suggestAccess(seats: Seat[], facts: FactIndex, install: Install): Suggestion {
  const endpoints = seats.flatMap(
    ({ clientUrls, machine }) => clientUrlOf(clientUrls, machine.addresses) ?? [],
  );
  const files = seats[0] && clientFilesOn(seats[0].machine.name, facts, install.profile);
  return { endpoints: unique(endpoints), ...(files ?? apiServerFiles(facts)) };
}
