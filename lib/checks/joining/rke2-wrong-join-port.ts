import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { configOf } from '@/lib/knowledge/installers/rancher';
import { API_PORT, dialledPort, RKE2_PORT } from '@/lib/net/ports';
import { isLoopbackHost, hostOf } from '@/lib/net/scope';
import { serviceOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { standing } from '@/lib/topology/standing';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { isReady } from '@/lib/topology/joins/attempts';
import { distributionOn, rancherSetting, unitOn } from '@/lib/fixes/rancher';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';

interface Misdirected {
  name: string;
  machine: Machine;
  /** Unknown when only the API server's answer is seen. */
  url?: URL;
  file?: string;
  quotes: Quote[];
}

function remoteUrl(text: string | undefined): URL | undefined {
  const host = text && hostOf(text);
  if (!host || isLoopbackHost(host)) return undefined;
  return URL.parse(text.includes('://') ? text : `https://${text}`) ?? undefined;
}

function misdirectedOn(machine: Machine, topology: Topology): Misdirected[] {
  const { name } = machine;
  const setting = rancherSetting(topology, name, 'server');
  const dialled = standing(machine.facts, 'rke2-server-dialled', 'rancher-up');
  const denied = standing(machine.facts, 'rancher-cacerts-denied', 'rancher-up');
  const failed = denied ?? standing(machine.facts, 'rancher-cacerts-failed', 'rancher-up');
  const url = remoteUrl(setting?.value) ?? remoteUrl(dialled?.subject) ?? remoteUrl(denied?.subject);
  const isUp = isReady(machine) || serviceOn(machine.facts, unitOn(topology, machine))?.state === 'active';
  if (url ? dialledPort(url) === RKE2_PORT : !denied) return [];
  // A balancer may pass another port on to 9345.
  if (!failed && (isUp || (url && dialledPort(url) !== API_PORT && url.port !== ''))) return [];
  const quotes = [
    ...(setting ? [quoteHost(setting.origin, `server: ${setting.value}`, setting.value)] : []),
    ...[setting ? undefined : dialled, failed].flatMap((event) => (event ? quoteEvent(event) : [])),
  ];
  return [{ name, machine, url, file: setting?.file, quotes }];
}

function describe(hosts: NonEmpty<Misdirected>, topology: Topology): Problem {
  const [{ url, name }] = hosts;
  const port = url && dialledPort(url);
  const right = (host: Misdirected) => `https://${host.url?.hostname ?? 'SERVER'}:${RKE2_PORT}`;
  return {
    severity: 'error',
    nodes: hosts,
    title: `RKE2 on ${who(hosts, 'host')} tries to join through ${port ? `port ${port}` : "the API server's port"}, not ${RKE2_PORT}`,
    effect: `RKE2 registers nodes on port ${RKE2_PORT}; only k3s does so on ${API_PORT}. The service retries for ever, and the host never becomes a Node.`,
    settle:
      port === API_PORT
        ? undefined
        : {
            text: `See whether the server URL leads to port ${RKE2_PORT} of a server.`,
            on: name,
            command: `sudo grep -r server: ${configOf('rke2')}*`,
          },
    compared: url && [
      { label: `server on ${name}`, value: url.origin, wrong: true },
      { label: 'Expected', value: right(hosts[0]) },
    ],
    evidence: hosts.flatMap(({ quotes }) => quotes),
    fix: {
      steps: onEach(hosts, (host) => [
        {
          text: `Set the server to ${right(host)} in ${host.file?.startsWith('/') ? host.file : configOf('rke2')}. A balancer or firewall in between must pass that port too.`,
          on: host.name,
        },
        {
          text: 'Restart RKE2.',
          on: host.name,
          command: sh`sudo systemctl restart ${unitOn(topology, host.machine)}`,
        },
      ]),
      confirm: HOST_IS_LISTED,
    },
  };
}

export const rke2WrongJoinPort: Check = {
  id: 'rke2-wrong-join-port',
  family: 'joining',
  title: 'RKE2 joins through the wrong port',
  explanation:
    'RKE2 registers nodes through its supervisor on port 9345. Port 6443, which k3s uses for that, is only the API server here, and answers the request for the CA with 401 Unauthorized.',
  proof: "An RKE2 host's server URL is not on 9345, or its request for /cacerts is answered with 401.",
  quietOn: [
    'k3s on 6443',
    "The agent's own balancer on 127.0.0.1",
    'A balancer that passes another port on to 9345',
  ],
  remedy: 'Use port 9345.',
  breaks: ['preflight', 'kubelet'],
  run(topology) {
    const hosts = describedHosts(topology).filter(({ name }) => distributionOn(topology, name) === 'rke2');
    if (hosts.length === 0) return NOT_APPLICABLE;
    const misdirected = hosts.flatMap((machine) => misdirectedOn(machine, topology));
    return [...groupBy(misdirected, ({ url }) => (url ? dialledPort(url) : 'unknown')).values()].map(
      (alike) => describe(alike, topology),
    );
  },
};
