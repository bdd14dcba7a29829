import type { NodeFact, Taint } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp } from '@/lib/net/range';
import type { Found } from '@/lib/parse/format';
import { ApiObject } from '@/lib/parse/kubernetes/api-object';
import { nodeReader, rolesNamed } from '@/lib/parse/kubernetes/node';
import type { Line } from '@/lib/parse/transcript/section';

const NODE_INFO = [
  'kubeletVersion',
  'kernelVersion',
  'osImage',
  'containerRuntimeVersion',
  'machineID',
  'systemUUID',
  'bootID',
];
const ADDRESS_TYPES = ['InternalIP', 'ExternalIP', 'Hostname', 'InternalDNS', 'ExternalDNS'];
const TAINT = /^([\w./-]+)(?:=([\w.-]*))?(?::(NoSchedule|NoExecute|PreferNoSchedule))?$/;
const NOTHING = /^(<none>)?$/;

/** Alike for "Machine ID" in a description and `machineID` in an object. */
export const plainKey = (key: string): string => key.replace(/[ -]/g, '').toLowerCase();

export const itemsIn = (value: string): string[] =>
  NOTHING.test(value) ? [] : value.split(/[\s,"[\]]+/).filter(Boolean);

/** jsonpath prints taints as JSON, or as Go maps in old releases. */
function taintsIn(value: string): string[] {
  const keys = [...value.matchAll(/\bkey"?:"?([\w./-]+)/g)].map(([, key = '']) => key);
  return keys.length > 0 ? keys : itemsIn(value);
}

export function isoTime(written: string): string | undefined {
  const instant = /(Z|[+-]\d{4})$/.test(written) ? Date.parse(written) : NaN;
  return Number.isNaN(instant) ? undefined : new Date(instant).toISOString();
}

const isShown = (value: unknown) =>
  value !== null && value !== false && !(typeof value === 'object' && Object.keys(value).length === 0);

/** Gathers what some output shows of one Node, as an object for the reader that the API's Nodes go through. */
export class NodeDraft {
  readonly lines: Line[] = [];
  readonly labels = new Map<string, string>();
  readonly annotations = new Map<string, string>();
  readonly conditions: Record<string, string | undefined>[] = [];
  readonly #addresses: { type: string; address: string }[] = [];
  readonly #nodeInfo: Record<string, string> = {};
  /** What the output states outright, even that a field is empty. */
  readonly #stated: Partial<NodeFact> = {};

  #showsAllRanges = false;

  constructor(public name?: string) {}

  /** False when the key is not a Node's, or the value does not fit it. */
  set(key: string, value: string): boolean {
    const plain = plainKey(key);
    const info = NODE_INFO.find((name) => plainKey(name) === plain);
    const type = ADDRESS_TYPES.find((name) => plainKey(name) === plain);
    if (info) this.#nodeInfo[info] = value === '<none>' ? '' : value;
    else if (type) return this.#addAddresses(type, itemsIn(value));
    else if (plain === 'addresses') return this.#addTypedAddresses(value);
    else if (/^podcidrs?$/.test(plain)) return this.#addRanges(itemsIn(value), plain === 'podcidrs');
    else if (plain === 'taints') return this.#addTaints(taintsIn(value));
    else if (plain === 'roles') this.#stated.roles = rolesNamed(itemsIn(value));
    else if (plain === 'providerid') this.#stated.providerId = NOTHING.test(value) ? null : value;
    else if (plain === 'unschedulable') this.#stated.unschedulable = value === 'true';
    else if (plain === 'creationtimestamp') this.#stated.createdAt = isoTime(value);
    else return false;
    return true;
  }

  /** Only a `complete` description shows that what it does not mention is absent. */
  report(found: Found, complete: boolean): void {
    if (!this.name || this.lines.length === 0) return;
    const object = new ApiObject('Node', {
      metadata: {
        name: this.name,
        labels: Object.fromEntries(this.labels),
        annotations: Object.fromEntries(this.annotations),
      },
      spec: {},
      status: { addresses: this.#addresses, conditions: this.conditions, nodeInfo: this.#nodeInfo },
    });
    const [read] = nodeReader.read(object)?.node ?? [];
    found.problems.push(...object.problems);
    if (!read) return;
    // Its flags would pass for all that k3s was given.
    const hasArguments = this.annotations.has(`${read.rancher?.distribution}.io/node-args`);
    const node = { ...read, rancher: read.rancher && !hasArguments ? undefined : read.rancher };
    const firstPodCidrOnly = this.#stated.podCidrs && !complete && !this.#showsAllRanges ? true : undefined;
    found.add(
      'node',
      { ...(complete ? node : shownOf(node)), ...this.#stated, firstPodCidrOnly },
      this.lines,
    );
  }

  #addAddresses(type: string, addresses: string[]): boolean {
    const fits = type.endsWith('IP') ? addresses.every(canonicalIp) : addresses.length === 1;
    if (fits) this.#addresses.push(...addresses.map((address) => ({ type, address })));
    return fits;
  }

  /** jsonpath prints them as JSON, or as Go maps in old releases. */
  #addTypedAddresses(value: string): boolean {
    const entries = value.split(/[}\]]/).flatMap((entry) => {
      const type = /\btype"?:"?(\w+)/.exec(entry)?.[1];
      const address = /\baddress"?:"?([\w.:-]+)/.exec(entry)?.[1];
      return type && address ? { type, address } : [];
    });
    return entries.length > 0 && entries.every(({ type, address }) => this.#addAddresses(type, [address]));
  }

  #addRanges(items: string[], isList: boolean): boolean {
    this.#showsAllRanges ||= isList;
    const ranges = items.flatMap((item) => canonicalCidr(item) ?? []);
    if (ranges.length < items.length) return false;
    this.#stated.podCidrs = [...new Set([...(this.#stated.podCidrs ?? []), ...ranges])].slice(0, 2);
    return true;
  }

  #addTaints(items: string[]): boolean {
    const taints = items.flatMap((item): Taint[] => {
      const [, key, value, effect] = TAINT.exec(item) ?? [];
      return key ? [{ key, value: value || undefined, effect }] : [];
    });
    if (taints.length === items.length) (this.#stated.taints ??= []).push(...taints);
    return taints.length === items.length;
  }
}

function shownOf({ flannel, ...node }: NodeFact): NodeFact {
  const shown = Object.entries({ ...node, labels: undefined }).filter(([, value]) => isShown(value));
  return {
    ...Object.fromEntries(shown),
    name: node.name,
    flannel: flannel ? { ...flannel, managed: flannel.managed || undefined } : undefined,
  };
}
