import { describedHosts } from '@/lib/checks/hosts';
import type { Known } from '@/lib/evidence/known';
import { openEvent } from '@/lib/topology/host';
import { conditionOf } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';

/** A join that found no signature for its token, and did not get past that. */
export interface Unsigned {
  name: string;
  event: Known<'event'>;
  /** Its row in `kubeadm token list`, if that was seen. */
  token: Known<'bootstrapToken'> | undefined;
}

export function unsignedJoins(topology: Topology): Unsigned[] {
  const { facts } = topology;
  return describedHosts(topology).flatMap((machine) => {
    const event = openEvent(facts, machine.name, 'join-token-unsigned', 'join-completed');
    if (!event || conditionOf(machine, 'Ready')?.status === 'True') return [];
    return {
      name: machine.name,
      event,
      token: facts.all('bootstrapToken').find(({ id }) => id === event.subject),
    };
  });
}

export const sawJoin = ({ facts }: Topology): boolean =>
  facts.all('event').some(({ type }) => type.startsWith('join-'));
