import { ofHost } from './kind';

/** A few pings of one size to one address. */
export interface Pings {
  target: string;
  /** `not-run`: the host's ping is missing, may not open a socket, or cannot forbid fragmenting. */
  result: 'answered' | 'timeout' | 'unreachable' | 'too-large' | 'not-run';
  /** The share that got no answer, from 0 to 1. */
  loss?: number;
  /** The mean round trip. */
  rttMs?: number;
  /** Of the whole IP packet, when the size was chosen. */
  bytes?: number;
  /** With `too-large`: the MTU that the error names. */
  mtu?: number;
}

/** What the collector's probes from one host to one Node showed. */
export interface PeerProbeFact {
  peer: string;
  /** To the Node's own address. */
  underlay: Pings;
  /** To its address in the pod network, where it has one. */
  overlay?: Pings;
  /** The same, at the pods' MTU and without fragmenting. */
  fullSize?: Pings;
  /** When Plumbline chose the peers, by its own clock. The probes ran later, whatever the host's clock says. */
  plannedAt?: string;
}

export const PEER_PROBE_KINDS = {
  peerProbe: ofHost<PeerProbeFact>({
    subject: (fact) => fact.peer,
    setting: null,
    names: ['peer'],
    agent: 'lists',
  }),
};
