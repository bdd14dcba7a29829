/** A host's devices and routes as they last were: a transcript may show them before and after a change. */
import type { Origin } from '@/lib/evidence/evidence';
import { oncePerHost, type FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { memoise } from '@/lib/util/memoise';
import { eventsOn } from './host';
import { isLater } from '@/lib/evidence/order';

/** Where the evidence last shows that a device is not there, unless the device is seen after that. */
export function absenceOf(facts: FactIndex, host: string, device: string): Origin | undefined {
  const link = facts.on(host, 'link').find(({ name }) => name === device);
  const listing = facts.wholeOn(host, 'link');
  const told = eventsOn(facts, host, 'device-missing', 'device-deleted').filter(
    ({ subject }) => subject === device,
  );
  return [...told.map(({ origin }) => origin), ...(listing ? [listing] : [])].find(
    (origin) => !link || isLater(origin, link.origin),
  );
}

export const linksOn = oncePerHost((facts: FactIndex, host: string): Known<'link'>[] =>
  facts.on(host, 'link').filter(({ name }) => !absenceOf(facts, host, name)),
);

/** The main table's. */
export const routesOn = oncePerHost((facts: FactIndex, host: string): Known<'route'>[] => {
  const listing = facts.wholeOn(host, 'route', '4');
  return facts
    .on(host, 'route')
    .filter(({ table, to, origin }) => !table && (to.includes(':') || !listing || !isLater(listing, origin)));
});

/** Without those of routes that a later listing has replaced. */
export const digestsOn = oncePerHost((facts: FactIndex, host: string): Known<'tableDigest'>[] => {
  return facts.on(host, 'tableDigest').filter(({ table, family, origin }) => {
    const listing = table === 'route' && facts.wholeOn(host, table, String(family));
    return !listing || !isLater(listing, origin);
  });
});

const restartsIn = memoise((facts: FactIndex): Origin[] =>
  facts
    .all('event')
    .flatMap(({ type, origin }) => (type === 'network-restarted' || type === 'device-deleted' ? origin : [])),
);

/** Whether the transcript restarts a CNI, or a host, between two of its outputs. */
export function restartedBetween(facts: FactIndex, a: Origin, b: Origin): boolean {
  const [earlier, later] = isLater(a, b) ? [b, a] : [a, b];
  return restartsIn(facts).some((restart) => isLater(restart, earlier) && isLater(later, restart));
}

const AFTER_ALL = '~';

/** The value of one of these kernel settings: what runs, or else what the last file to be applied says. */
export function sysctlOn(facts: FactIndex, host: string, ...keys: string[]): Known<'setting'> | undefined {
  const settings = facts
    .on(host, 'setting')
    .filter(({ area, name }) => area === 'sysctl' && keys.includes(name));
  const running = settings.filter((setting) => setting.running);
  if (running.length > 0) return running.reduce((a, b) => (isLater(b.origin, a.origin) ? b : a));
  return settings.reduce<Known<'setting'> | undefined>(
    (a, b) => (a && orderOf(a) > orderOf(b) ? a : b),
    undefined,
  );
}

/** Files are applied in the order of their base names, and /etc/sysctl.conf after them all. */
function orderOf({ file = '' }: Known<'setting'>): string {
  return file === '/etc/sysctl.conf' ? AFTER_ALL : file.slice(file.lastIndexOf('/') + 1);
}
