import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { API_PORT, portOf } from '@/lib/net/ports';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { eventsOn, serviceOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import {
  apiListenersOn,
  apiPortOn,
  everyAddressOf,
  flagOn,
  actsAsMaster,
} from '@/lib/topology/control-plane/api-servers';
import { BALANCERS, editBalancer, type BalancerProgram } from '@/lib/fixes/balancers';
import { quoteBalancer } from '@/lib/topology/control-plane/balancers';

interface Bind {
  program: BalancerProgram;
  /** As "host:port", with "*" for every address. */
  at: string;
  quote: Quote;
}

type Conflict = Bind & Fault & { port: number };

const addressOf = (bind: string) =>
  /^(?:\*|0\.0\.0\.0|\[?::\]?):\d+$/.test(bind) ? undefined : hostOf(bind);

/** What a balancer holds counts before its file, and its file before what it once logged. */
function bindsOn({ facts }: Machine): Bind[] {
  const held = facts.on('listener').flatMap(({ program, address, port, origin }): Bind[] => {
    const at = `${address?.includes(':') ? `[${address}]` : (address ?? '*')}:${port}`;
    const isBalancer = (program === 'haproxy' || program === 'nginx') && port !== 80 && port !== 443;
    return isBalancer ? [{ program, at, quote: quoteHost(origin, `${program} listens on ${at}`, at) }] : [];
  });
  const configured = facts.on('balancer').flatMap((balancer) => {
    const { program, binds } = balancer;
    const { state, enabled } = serviceOn(facts, program) ?? {};
    const isRetired = state === 'inactive' && enabled !== true;
    return isRetired ? [] : binds.map((at) => ({ program, at, quote: quoteBalancer(balancer, at) }));
  });
  const refused = eventsOn(facts, 'balancer-bind-failed').flatMap((event): Bind[] => {
    const { bind = '', nginx } = event.values ?? {};
    return event.origin.time
      ? []
      : [{ program: nginx ? 'nginx' : 'haproxy', at: bind, quote: quoteEvent(event) }];
  });
  return [held, configured, refused].find(isNonEmpty) ?? [];
}

function isOwn(host: string, machine: Machine): boolean {
  const [one, other] = [host.toLowerCase(), machine.name.toLowerCase()];
  const isItsName = one === other || one.startsWith(`${other}.`) || other.startsWith(`${one}.`);
  return isItsName || isLoopbackHost(host) || everyAddressOf(machine).includes(host);
}

function look(machine: Machine): Conflict | undefined {
  const binds = bindsOn(machine);
  if (binds.length === 0) return undefined;
  const backends = machine.facts.on('balancer').flatMap((balancer) => balancer.backends);
  const certain =
    actsAsMaster(machine) ||
    backends.some((one) => portOf(one) === API_PORT && isOwn(hostOf(one) ?? '', machine));
  const hasFailed = machine.roles.size === 0 && eventsOn(machine.facts, 'balancer-bind-failed').length > 0;
  const isHeldByItself = machine.facts.on('listener').some(({ program = '' }) => program in BALANCERS);
  if (!certain && (!hasFailed || isHeldByItself)) return undefined;

  const taken = Number(eventsOn(machine.facts, 'api-port-taken')[0]?.subject) || undefined;
  // A balancer that has the usual port to itself stands before API servers that were moved.
  const moved = backends.some((one) => portOf(one) === API_PORT)
    ? undefined
    : backends.map(portOf).find((one) => /.443$/.test(`${one}`));
  const port = apiPortOn(machine) ?? taken ?? moved ?? API_PORT;
  const [listener] = apiListenersOn(machine.facts);
  const bound = flagOn(machine, 'kube-apiserver', 'bind-address')?.value ?? listener?.address ?? '*';
  const apiAddress = /^(?:\*|0\.0\.0\.0|::)$/.test(bound) ? undefined : bound;
  const clash = binds.find(
    ({ at }) => portOf(at) === port && (!apiAddress || (addressOf(at) ?? apiAddress) === apiAddress),
  );
  const isShared =
    listener &&
    machine.facts.on('listener').some((one) => one.port === port && one.program === clash?.program);
  if (!clash || isShared) return undefined;
  const complaints = eventsOn(machine.facts, 'api-port-taken', 'balancer-bind-failed').map(quoteEvent);
  const quotes = [clash.quote, ...complaints.filter(({ text }) => text !== clash.quote.text)];
  return { ...clash, port, quotes, likely: !certain };
}

function describe(group: Group<Conflict>): Words {
  const [{ program, port, at, name: first }] = group;
  const { title } = BALANCERS[program];
  const free = port === 8443 ? 16443 : 8443;
  const move = `Move the frontend to port ${free}. Leave the backends on ${port}.`;
  const showHolder = sh`sudo ss -lntp ${`sport = :${port}`}`;
  return {
    affects: 'all',
    title: `${title} and the API server both want port ${port} on ${who(group, 'master')}`,
    effect:
      'Whichever starts second exits. Either the master has no API server, or the cluster has no balancer there.',
    settle: { text: 'See what holds the port.', on: first, command: showHolder },
    compared: [
      { label: `${title} frontend`, value: at, wrong: true },
      { label: 'API server', value: `port ${port}` },
    ],
    fix: {
      steps: [
        ...onEach(group, ({ name, program, quote }) => editBalancer(program, name, quote.origin, move)),
        {
          text: `Use port ${free} in the control-plane endpoint: in kubeadm's --control-plane-endpoint, and in the kubeconfigs that name the balancer.`,
        },
      ],
      warning: 'Clients that dial the balancer on the old port bypass it until they are changed.',
      confirm: { text: 'kube-apiserver holds the port.', on: first, command: showHolder },
    },
  };
}

export const loadBalancerPortConflict = machineCheck({
  id: 'load-balancer-port-conflict',
  family: 'control-plane',
  title: "Load balancer on the API server's port",
  explanation:
    'The API server listens on every address of its master, a VIP included. A balancer on the same host cannot have the same port, and which of the two fails can change at each boot.',
  proof:
    "On a master, HAProxy or nginx holds the API server's port, is set to, or logs that it cannot bind it.",
  quietOn: [
    'A balancer on its own host',
    "Kubespray's proxy on workers",
    'An API server that is bound to another address',
  ],
  remedy: 'Give the frontend another port.',
  breaks: ['api-path'],
  appliesTo: ({ install }) => !install.managedBy,
  look,
  couldShow: (machine) =>
    actsAsMaster(machine) && machine.facts.on('listener').length + machine.facts.on('balancer').length > 0,
  describe,
});
