/** What came of the pings and connections that an operator tried by hand. Undefined: none was tried. */
import type { Known } from '@/lib/evidence/known';
import { canonicalIp, inAny } from '@/lib/net/range';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';

/** A refusal is an answer too. */
export const gotThrough = (tries: Known<'probe'>[]): boolean | undefined =>
  tries.length > 0 ? tries.some(({ result }) => result === 'answered' || result === 'refused') : undefined;

/** A host always reaches its own address, so only the others' tries count. */
export const answersPeers = ({ facts }: Topology, holder: string, ip: string): boolean | undefined =>
  gotThrough(
    facts
      .all('probe')
      .filter(({ target, origin }) => target === ip && origin.host !== holder && !origin.time),
  );

/** By TCP, to a pod of the other machine or, with `toHost`, to that machine itself. */
export function connects(from: Machine, to: Machine, toHost: boolean): boolean | undefined {
  const places = toHost ? to.addresses : to.blocks.map(({ cidr }) => cidr);
  const isThere = ({ protocol, target, origin }: Known<'probe'>) =>
    protocol === 'tcp' && !origin.time && canonicalIp(target) && inAny(places, target);
  return gotThrough(from.facts.on('probe').filter(isThere));
}
