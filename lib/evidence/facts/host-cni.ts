/** What a CNI keeps on a host. */
import { ofHost, whole } from './kind';

export interface CniConfigFact {
  /** Its base name, when the evidence gives it. */
  file?: string;
  network?: string;
  /** The `type` of each plugin, in order. */
  plugins: string[];
  ipam?: string;
  subnets: string[];
  mtu?: number;
}

export interface BgpPeerFact {
  address: string;
  established: boolean;
  state: string;
  /** The peer is another node, in Calico's full mesh. */
  mesh?: boolean;
}

/** The addresses that host-local has reserved for one network: a file each in /var/lib/cni/networks/NETWORK. */
export interface ReservationsFact {
  network: string;
  count: number;
}

export const HOST_CNI_KINDS = {
  cniConfig: ofHost<CniConfigFact>({
    subject: (fact) => fact.file ?? '',
    setting: whole,
    names: ['network'],
    agent: 'never',
  }),
  bgpPeer: ofHost<BgpPeerFact>({ subject: (fact) => fact.address, setting: null, names: [], agent: 'never' }),
  reservations: ofHost<ReservationsFact>({
    subject: (fact) => fact.network,
    setting: null,
    names: ['network'],
    agent: 'never',
  }),
};
