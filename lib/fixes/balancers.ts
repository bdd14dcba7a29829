import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { BalancerFact } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { isApiPort } from '@/lib/knowledge/programs/patterns';
import type { FixStep } from '@/lib/knowledge/fix';
import { API_PORT, portOf } from '@/lib/net/ports';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

export type BalancerProgram = BalancerFact['program'];

export const BALANCERS = {
  haproxy: { title: 'HAProxy', file: '/etc/haproxy/haproxy.cfg' },
  nginx: { title: 'nginx', file: '/etc/nginx/nginx.conf' },
};

/** The same program often balances an ingress too, which may use 8443. */
function servesTheApi({ name, binds, backends }: BalancerFact): boolean {
  const ports = [...binds, ...backends].map(portOf);
  return (
    ports.includes(API_PORT) ||
    (ports.some(isApiPort) && /api|master|control|^(?:kube|k8s)(?:rnetes)?$/i.test(name))
  );
}

export const apiBalancersOf = ({ facts }: Topology): Known<'balancer'>[] =>
  facts.all('balancer').filter(servesTheApi);

export const quoteBalancer = ({ origin, name, binds, backends }: Known<'balancer'>, mark?: string): Quote =>
  quoteHost(
    origin,
    `${name}: ${binds.join(', ') || 'its frontend'} → ${backends.join(', ') || 'its backends'}`,
    mark,
  );

/** The file in which it was seen, else the usual one. */
const fileOf = (program: BalancerProgram, { locator }: Origin): string =>
  /^\/[^\s*]*\.(?:cfg|conf)$/.test(locator) ? locator : BALANCERS[program].file;

export const editBalancer = (program: BalancerProgram, on: string, seen: Origin, text: string): FixStep[] => [
  { text, on, command: sh`sudoedit ${fileOf(program, seen)}` },
  {
    text: `Restart ${BALANCERS[program].title}. If it runs as a static pod, stop its container instead.`,
    on,
    command: sh`sudo systemctl restart ${program}`,
  },
];
