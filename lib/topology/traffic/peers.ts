import { contains, inAny, likelySubnet } from '@/lib/net/range';
import { isPrivate } from '@/lib/net/scope';
import { NAT_ADDRESS, ownAddresses, physicalLinks } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';

export interface Peer {
  name: string;
  /** The addresses or ranges that it may send from. None when they are not known. */
  addresses: string[];
}

const SAMPLE = 8;
const UNSEEN: Peer = { name: 'other nodes', addresses: [] };

/** The other nodes that a host's firewall is asked about: the first few, and those that its rules single out. */
export class Peers {
  readonly #all: Peer[];
  readonly #inRange = new Map<string, Peer | undefined>();

  constructor(
    private readonly topology: Topology,
    private readonly onlyAcrossSubnets = false,
    private readonly sample = SAMPLE,
  ) {
    const { machines, facts } = topology;
    const isMember = ({ node, roles }: Machine) =>
      node ?? !(roles.has('load-balancer') || (roles.has('etcd') && roles.size === 1));
    const known = machines.all.filter(isMember).map(({ name, facts, addresses, end }) => {
      const own = unique([...addresses, ...ownAddresses(facts)]).filter((ip) => ip !== NAT_ADDRESS);
      return { name, addresses: end?.endpoint ? [end.endpoint] : own };
    });
    const mentioned = unique([
      ...facts.all('fdb').map(({ to }) => to),
      ...facts.all('bgpPeer').map(({ address }) => address),
      ...facts.all('route').flatMap(({ via, device }) => (via && device === 'tunl0' ? via : [])),
    ]);
    const taken = new Set(known.flatMap(({ addresses }) => addresses));
    const strangers = mentioned.filter((ip) => !taken.has(ip) && !machines.knows(ip));
    this.#all = [...known, ...strangers.map((ip) => ({ name: ip, addresses: [ip] }))].filter(
      ({ addresses }) => addresses.length > 0,
    );
    for (const peer of this.#all) for (const ip of peer.addresses) this.#inRange.set(`${ip}/32`, peer);
  }

  some(): Peer[] {
    const [first] = this.#all;
    if (!first) return [UNSEEN];
    return this.#all.slice(0, SAMPLE).filter((peer) => this.#needsTunnel(first.name, peer));
  }

  of({ name, facts }: Machine): Peer[] {
    const singledOut = facts
      .on('firewallChain')
      .flatMap(({ rules }) => rules.filter(({ type }) => type === 'drop'))
      .flatMap(({ tests }) =>
        tests.flatMap(({ type, values }) => (/source|destination/.test(type) ? values : [])),
      )
      .flatMap((range) => this.#firstIn(range) ?? []);
    const others = unique([...this.#all.slice(0, this.sample), ...singledOut]).filter(
      (peer) => peer.name !== name,
    );
    return others.length > 0 ? others.filter((peer) => this.#needsTunnel(name, peer)) : this.#unseen(name);
  }

  #firstIn(range: string): Peer | undefined {
    if (!this.#inRange.has(range) && !range.endsWith('/32'))
      this.#inRange.set(
        range,
        this.#all.find(({ addresses }) => addresses.some((ip) => contains(range, ip))),
      );
    return this.#inRange.get(range);
  }

  #subnetsOf(host: string): string[] {
    const machine = this.topology.machines.named(host);
    if (!machine) return [];
    const seen = physicalLinks(machine.facts).flatMap(({ addresses = [] }) => addresses);
    return seen.length > 0 ? seen.map(({ subnet }) => subnet) : machine.addresses.map(likelySubnet);
  }

  #needsTunnel(host: string, { addresses }: Peer): boolean {
    return !this.onlyAcrossSubnets || !addresses.some((ip) => inAny(this.#subnetsOf(host), ip));
  }

  /** Where no peer is known, they are taken to be somewhere on the host's own private subnets. */
  #unseen(host: string): Peer[] {
    if (this.onlyAcrossSubnets) return [];
    const subnets = this.#subnetsOf(host);
    return [{ ...UNSEEN, addresses: subnets.every(isPrivate) ? subnets : [] }];
  }
}

export const isSingleNode = ({ facts, machines }: Topology): boolean =>
  facts.wholeListing('node') !== undefined && machines.all.length === 1;
