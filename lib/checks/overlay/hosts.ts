import { chain } from '@/lib/checks/commands';
import type { Quote } from '@/lib/checks/finding';
import { describedHosts } from '@/lib/checks/hosts';
import { quoteHost } from '@/lib/checks/quote';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

/** A balancer, a lone etcd member or a host that has not joined needs no pod network. */
export function carriesPods(machine: Machine): boolean {
  const { roles } = machine;
  const hasOtherJob = roles.size > 0 && !roles.has('worker') && !roles.has('control-plane');
  return hasJoined(machine) ?? !hasOtherJob;
}

/** What `faultOn` finds on each host that has evidence, beside that host's machine. */
export function faultsOnHosts<T extends object>(
  topology: Topology,
  faultOn: (machine: Machine, topology: Topology) => T | undefined,
): (T & { name: string; machine: Machine })[] {
  const faults = describedHosts(topology).flatMap((machine) => {
    const fault = faultOn(machine, topology);
    return fault ? [{ ...fault, name: machine.name, machine }] : [];
  });
  // A log that names no host is most likely from one that shows the same fault.
  return faults.length > 1 ? faults.filter(({ name }) => name !== UNNAMED_HOST) : faults;
}

/** The newest such message, unless flannel started or a join completed after it. */
export const complaintOn = ({ facts }: Machine, type: EventType): Known<'event'> | undefined =>
  standing(facts, type, 'flannel-started', 'join-completed');

/** A log whose host is not known may be that of any node, and an unnamed host may be one of these. */
export const reachOf = (hosts: { name: string }[]): { name: string }[] | 'all' =>
  hosts.some(({ name }) => name === UNNAMED_HOST) ? 'all' : [...hosts, { name: UNNAMED_HOST }];

export const quoteRule = ({ origin, priority, from = 'all', table }: Known<'routingRule'>): Quote =>
  quoteHost(origin, `${priority}: from ${from} lookup ${table}`, table);

export const namesOf = (hosts: readonly { name: string }[]): string[] => hosts.map(({ name }) => name);

/** Loads that file alone: `sysctl --system` would also apply whatever else is waiting for the next boot. */
export function persistSysctl(on: string, key: string, name: string): FixStep {
  // It sorts after the names that distributions and hardening guides use.
  const file = `/etc/sysctl.d/99-zz-${name}.conf`;
  return {
    text: 'Turn it on, now and at every boot.',
    on,
    command: chain(sh`echo ${`${key} = 1`} | sudo tee ${file}`, sh`sudo sysctl -p ${file}`),
  };
}
