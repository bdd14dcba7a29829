/** What a host lets through, and what was seen to get through. */

/** One attempt to reach an address from the host: ping, nc, telnet or curl. */
export interface ProbeFact {
  protocol: 'icmp' | 'tcp';
  /** An address or a name. */
  target: string;
  port?: number;
  /** Of the whole IP packet, when the size was chosen. */
  bytes?: number;
  dontFragment?: boolean;
  result: 'answered' | 'timeout' | 'refused' | 'unreachable' | 'too-large';
  /** With `too-large`: the MTU that the error names. */
  mtu?: number;
}
