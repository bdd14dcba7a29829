import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { Role } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import { isLoopbackHost } from '@/lib/net/scope';
import { groupBy, unique } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';
import { hostAddressesOf, podPlacer } from './pod-placement';

export interface Machine {
  name: string;
  roles: Set<Role>;
  addresses: string[];
  /** Where it was first seen. */
  origin: Origin;
  node?: Known<'node'>;
  /** Where its own evidence starts, if there is any: a host report, or pasted output. */
  host?: Origin;
  expected?: Known<'expectedHost'>;
  /** Its unfinished pods. */
  pods: Known<'pod'>[];
}

export type NodeMachine = Machine & { node: Known<'node'> };

/** Something that runs on a machine: an etcd member, an API server, a lease, an inventory entry. */
export interface Claim {
  /** What the machine is called if it turns out to be a new one. */
  name: string;
  /** Other names and addresses that it goes by. */
  hosts?: readonly string[];
  role?: Role;
  origin: Origin;
}

const isNode = (machine: Machine): machine is NodeMachine => machine.node !== undefined;

const shortName = (host: string) => (canonicalIp(host) ? host : host.replace(/\..*/, ''));

function rolesOf({ roles }: Known<'node'>): Set<Role> {
  return new Set(roles?.length === 0 ? ['worker'] : roles);
}

/** Decides which names and addresses are one machine. Two Nodes are never merged. */
export class Machines {
  readonly nodes: NodeMachine[];
  #all: Machine[] = [];
  readonly #byName = new Map<string, Machine>();
  readonly #byAlias = new Map<string, Set<Machine>>();
  readonly #byShortName = new Map<string, Set<Machine>>();

  constructor(facts: FactIndex) {
    const unfinished = facts.all('pod').filter(({ phase }) => phase !== 'Succeeded' && phase !== 'Failed');
    const podsByNode = groupBy(unfinished, podPlacer(facts));
    this.nodes = facts
      .all('node')
      .toSorted((a, b) => compareNames(a.name, b.name))
      .map((node) => ({
        name: node.name,
        roles: rolesOf(node),
        addresses: unique([
          ...(node.internalIps ?? hostAddressesOf(podsByNode.get(node.name) ?? [])),
          ...(node.externalIps ?? []),
        ]),
        origin: node.origin,
        node,
        pods: podsByNode.get(node.name) ?? [],
      }));
    for (const machine of this.nodes) this.#index(machine, machine.node.hostnames ?? []);
    if (facts.wholeListing('node')) return;
    for (const [name, pods] of podsByNode) {
      if (this.#byName.has(name) || name.startsWith('-')) continue;
      const addresses = hostAddressesOf(pods);
      this.#index({ name, roles: new Set(), addresses, origin: pods[0].origin, pods }, []);
    }
  }

  get all(): Machine[] {
    if (this.#all.length !== this.#byName.size) this.#all = [...this.#byName.values()];
    return this.#all;
  }

  named(name: string | null | undefined): Machine | undefined {
    return name ? this.#byName.get(name) : undefined;
  }

  nodeNamed(name: string): NodeMachine | undefined {
    const machine = this.named(name);
    return machine && isNode(machine) ? machine : undefined;
  }

  /** The machine behind the first of these names or addresses that only one machine goes by. */
  find(...hosts: readonly string[]): Machine | undefined {
    for (const host of hosts) {
      const candidates = this.#candidates(host);
      if (candidates.length === 1) return candidates[0];
    }
    return undefined;
  }

  /** Whether any machine goes by this name or address, even one that several share. */
  knows(host: string): boolean {
    return this.#candidates(host).length > 0;
  }

  /** Finds the claim's machine, or adds one. */
  place({ name, hosts = [], role, origin }: Claim): Machine {
    const aliases = hosts.filter((host) => !isLoopbackHost(host));
    const machine = this.find(name, ...aliases) ?? {
      name,
      roles: new Set(),
      addresses: [],
      origin,
      pods: [],
    };
    if (role) machine.roles.add(role);
    // A Node's addresses are those that its kubelet reports.
    if (!machine.node) {
      machine.addresses = unique([
        ...machine.addresses,
        ...aliases.flatMap((host) => canonicalIp(host) ?? []),
      ]);
    }
    const unclaimed = aliases.filter((host) => !this.knows(host));
    this.#index(machine, unclaimed);
    return machine;
  }

  #candidates(host: string): Machine[] {
    const exact = this.#byName.get(host);
    if (exact) return [exact];
    if (isLoopbackHost(host)) return [];
    const alias = host.toLowerCase();
    const short = shortName(alias);
    // "w1" may be "w1.example.org", but "w1.example.org" is not "w1.example.net".
    const loose = short === alias ? this.#byShortName.get(alias) : this.#byAlias.get(short);
    return [...(this.#byAlias.get(alias) ?? loose ?? [])];
  }

  #index(machine: Machine, aliases: readonly string[]): void {
    const add = (index: Map<string, Set<Machine>>, key: string) =>
      index.set(key, (index.get(key) ?? new Set()).add(machine));
    this.#byName.set(machine.name, machine);
    for (const alias of [machine.name, ...machine.addresses, ...aliases]) {
      add(this.#byAlias, alias.toLowerCase());
      add(this.#byShortName, shortName(alias.toLowerCase()));
    }
  }
}

export const isMaster = (machine: Machine): boolean => machine.roles.has('control-plane');
