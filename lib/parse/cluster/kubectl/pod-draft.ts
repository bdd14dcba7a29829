import { statusOf } from './get-pods';
import { itemsIn, plainKey } from './node-draft';
import { isObjectName } from './request';
import type { PodFact } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';

/** Gathers what some output shows of one pod. */
export class PodDraft {
  readonly #pod: Omit<PodFact, 'name'> = {};
  #hostIp?: string;

  /** False when the key is not a pod's, or the value does not fit it. */
  set(key: string, value: string): boolean {
    const plain = plainKey(key);
    const [first = '', second = ''] = value.split('/');
    if (/^(pod)?ips?$/.test(plain)) return this.#addAddresses(itemsIn(value));
    if (/^node(name)?$/.test(plain) && isObjectName(first)) {
      this.#pod.node = first;
      this.#hostIp ??= canonicalIp(second);
    } else if (plain === 'hostip') this.#hostIp = canonicalIp(value);
    else if (plain === 'hostnetwork') this.#pod.hostNetwork = value === 'true';
    else if (plain === 'namespace' && isObjectName(value)) this.#pod.namespace = value;
    else if (plain === 'controlledby' && first === 'DaemonSet') this.#pod.daemonSet = second;
    else if (/^(status|phase)$/.test(plain) && /^[A-Z]\w+( \(|$)/.test(value))
      Object.assign(this.#pod, statusOf(value.replace(/ .*/, '')));
    else return plain === 'nodename' && value === '<none>';
    return true;
  }

  factFor(name: string, namespace: string | undefined): PodFact {
    const { ips = [], hostNetwork } = this.#pod;
    const sharesAddress = this.#hostIp && ips.length > 0 ? ips.includes(this.#hostIp) : undefined;
    return { name, namespace, ...this.#pod, hostNetwork: hostNetwork ?? sharesAddress };
  }

  #addAddresses(items: string[]): boolean {
    const ips = items.flatMap((item) => canonicalIp(item) ?? []);
    if (ips.length < items.length) return false;
    if (ips.length > 0) this.#pod.ips = [...new Set([...(this.#pod.ips ?? []), ...ips])].slice(0, 2);
    return true;
  }
}
