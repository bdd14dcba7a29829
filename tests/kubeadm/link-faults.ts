/** Real faults that cut w2's pods off. In their commands, $W1 and $W2 are the first addresses of those nodes' blocks. */
export interface LinkFault {
  what: string;
  /** The findings that nothing explains, in their order. */
  checks: string[];
  make: string;
  /** Removes what is left of the fault and of its fix. */
  undo?: string;
  /** The fix's other steps are for when the first cannot be done, or change nothing. */
  isOnlyFirstStep?: boolean;
}

const SAVE = 'iptables-save -t filter >/etc/saved';
const RESTORE = 'iptables-restore </etc/saved';

export const LINK_FAULTS: LinkFault[] = [
  {
    what: "a forwarding rule against one peer's pods",
    checks: ['forward-policy-drop'],
    make: `${SAVE}; iptables -A FORWARD -s $W1/24 -j DROP`,
    undo: RESTORE,
  },
  {
    what: 'a firewall that rejects both the tunnel and what is forwarded',
    checks: ['overlay-port-blocked', 'forward-policy-drop'],
    make: `${SAVE}; iptables -A INPUT -i eth0 -p udp -j REJECT; iptables -A FORWARD -j REJECT`,
    undo: RESTORE,
  },
  {
    what: 'the port dropped in both directions, and in a second table',
    checks: ['overlay-port-blocked'],
    make: `${SAVE}; for chain in INPUT OUTPUT; do iptables -A $chain -p udp --dport 8472 -j DROP; done
      nft 'table inet second { chain rules { type filter hook input priority 5; udp dport 8472 drop; }; }'`,
    undo: `${RESTORE}; nft delete table inet second`,
  },
  {
    what: 'pods taken off their bridge',
    checks: ['pod-bridge-down'],
    make: 'for veth in $(ls /sys/class/net/cni0/brif); do ip link set $veth nomaster; done',
  },
  {
    what: "a routing rule for the pods' addresses",
    checks: ['policy-route-diverts-pods'],
    make: 'ip route add default via 10.77.0.1 table 100; ip rule add pref 100 from $W2/24 lookup 100',
    undo: 'ip route flush table 100; ip rule del pref 100; ip rule del pref 99',
  },
  {
    what: 'forwarding off on the tunnel alone',
    checks: ['ip-forward-disabled'],
    make: 'sysctl -w net.ipv4.conf.flannel/1.forwarding=0',
    isOnlyFirstStep: true,
  },
  {
    what: "a stray route into a peer's block",
    checks: ['pod-cidr-overlaps-host-network'],
    make: 'ip route add $W1/25 via 10.77.0.1',
    isOnlyFirstStep: true,
  },
];

/** nft's rules, which lose pings and spare pods. */
export const PING_LIMITS = [
  {
    what: 'a limit on the rate of pings',
    rules: ['icmp type echo-request limit rate 1/minute accept', 'icmp type echo-request drop'],
  },
  { what: 'a limit on the size of pings', rules: ['ip protocol icmp meta length > 1000 drop'] },
];
