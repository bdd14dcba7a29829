import type { Keyed } from './keyed';
import { matching, type Finder } from './rewrite';

/** A firewall's log runs two MACs and the frame's type together, and a fingerprint is longer still. */
const MACS = /(?<![\da-z])[\da-f]{2}([:-])(?:[\da-f]{2}\1){4,64}[\da-f]{2}(?![\da-z])/gi;
const MAC = /(?:[\da-f]{2}[:-]?){1,5}[\da-f]{2}/gi;
const PLACEHOLDER_MAC = /^(..)(.\1){5}$/;
const UUID = /(?<![\da-z])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![\da-z])/gi;
/** An account's or an etcd member's number, a cloud's number for a server, and a reversed IPv6 address. */
const NUMBERS = /(?<![\da-z.])\d{12,}(?![\da-z])|(?<=:\/\/)\d{5,}(?![\da-z])|(?:\b[\da-f]\.){8,32}/gi;

const HEX = '0123456789abcdef';
/** Those of the endings that Kubernetes gives pods' names. They spell no word. */
const RANDOM = 'bcdfghjklmnpqrstvwxz2456789';

/** Gives a function that replaces an id by another of its length, alphabet and punctuation. No two get the same. */
export function idReplacer(keyed: Keyed): (id: string) => string {
  const given = new Map<string, string>();
  const taken = new Set<string>();
  function draw(id: string, attempt: number): string {
    const alphabet = /[g-z]/.test(id) ? RANDOM : /[a-f]/.test(id) ? HEX : HEX.slice(0, 10);
    const bytes = keyed(`${attempt} ${id}`).repeat(Math.ceil(id.length / 32));
    const other = id.replace(/[\da-z]/g, (_, at: number) => {
      // etcd prints its ids without leading zeros.
      const choices = at === 0 ? alphabet.replace('0', '') : alphabet;
      return choices.charAt(parseInt(bytes.slice(2 * at, 2 * at + 2), 16) % choices.length);
    });
    return other === id || (taken.has(other) && attempt < 100) ? draw(id, attempt + 1) : other;
  }
  return (written) => {
    const id = written.toLowerCase();
    const other = given.get(id) ?? draw(id, 0);
    given.set(id, other);
    taken.add(other);
    return /[a-z]/.test(written) || id === written ? other : other.toUpperCase();
  };
}

/** The ids that punctuation or digits alone would let pass for harmless. */
export function idFinders(replaceId: (id: string) => string): Finder[] {
  const replaceMac = (mac: string) => (PLACEHOLDER_MAC.test(mac) ? mac : `02${replaceId(mac).slice(2)}`);
  return [
    matching(UUID, replaceId),
    matching(MACS, (macs) =>
      macs.replace(MAC, (mac) => (mac.length < 17 ? replaceId(mac) : replaceMac(mac))),
    ),
    matching(NUMBERS, replaceId),
  ];
}
