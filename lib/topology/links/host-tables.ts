import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { toRange, widen } from '@/lib/net/range';
import { routesOn } from '@/lib/topology/host-network';
import { groupBy, unique } from '@/lib/util/collections';

/** One host's IPv4 routes, neighbours and forwarding entries, looked up as its kernel would. */
export class HostTables {
  readonly #routes: Map<string, Known<'route'>[]>;
  readonly #lengths: number[];
  readonly #neighbours: Map<string, Known<'neighbour'>>;
  readonly #forwarding: Map<string, Known<'fdb'>>;

  constructor(
    private readonly facts: FactIndex,
    private readonly host: string,
  ) {
    const routes = routesOn(facts, host).filter(({ to }) => !to.includes(':'));
    this.#routes = groupBy(routes, ({ to }) => to);
    this.#lengths = unique(routes.map(({ to }) => Number(to.split('/')[1]))).sort((a, b) => b - a);
    this.#neighbours = new Map(facts.on(host, 'neighbour').map((one) => [`${one.device} ${one.ip}`, one]));
    this.#forwarding = new Map(facts.on(host, 'fdb').map((one) => [`${one.device} ${one.mac}`, one]));
  }

  /** The narrowest route that covers the whole range. */
  routeTo(range: string): Known<'route'> | undefined {
    const exact = this.#routes.get(range);
    if (exact) return exact[0];
    const parsed = toRange(range);
    const length = this.#lengths.find((bits) => bits < parsed.bits && this.#routes.has(widen(parsed, bits)));
    return length === undefined ? undefined : this.#routes.get(widen(parsed, length))?.[0];
  }

  neighbour(device: string, ip: string): Known<'neighbour'> | undefined {
    return this.#neighbours.get(`${device} ${ip}`);
  }

  forwarding(device: string, mac: string): Known<'fdb'> | undefined {
    return this.#forwarding.get(`${device} ${mac}`);
  }

  /** The listing that would have shown the entry, had it been there. */
  listing(kind: 'route' | 'neighbour' | 'fdb', device?: string): Origin | undefined {
    const { facts, host } = this;
    if (kind === 'route') return facts.wholeOn(host, kind, '4');
    return facts.wholeOn(host, kind, device) ?? facts.wholeOn(host, kind);
  }
}
