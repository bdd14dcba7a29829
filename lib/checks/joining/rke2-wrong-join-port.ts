import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import { onEach } from '@/lib/fixes/services';
import { quoteEvent, quoteHost } from '@/lib/topology/quote';
import { systemd } from '@/lib/knowledge/installers/installer';
import { configOf } from '@/lib/knowledge/installers/rancher';
import { API_PORT, dialledPort, RKE2_PORT } from '@/lib/net/ports';
import { isLoopbackHost, hostOf } from '@/lib/net/scope';
import { eventsOn, serviceOn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { standing } from '@/lib/topology/standing';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { isPresent } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { isReady } from '@/lib/topology/node-status';
import { distributionOn, rancherSetting, unitOn } from '@/lib/topology/rancher';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';

interface Misdirected extends Fault {
  /** Unknown when only the API server's answer is seen. */
  url?: URL;
  file?: string;
}

function remoteUrl(text: string | undefined): URL | undefined {
  const host = text && hostOf(text);
  if (!host || isLoopbackHost(host)) return undefined;
  return URL.parse(text.includes('://') ? text : `https://${text}`) ?? undefined;
}

const runsRke2 = ({ host, facts }: Machine, { install }: ClusterView) =>
  host && distributionOn(facts, install) === 'rke2';

function look(machine: Machine, cluster: ClusterView): Misdirected | undefined {
  if (!runsRke2(machine, cluster)) return undefined;
  const { facts } = machine;
  const setting = rancherSetting(facts, 'server');
  const dialled = standing(facts, 'rke2-server-dialled', 'rancher-up');
  const denied = standing(facts, 'rancher-cacerts-denied', 'rancher-up');
  const failed = denied ?? standing(facts, 'rancher-cacerts-failed', 'rancher-up');
  const url = remoteUrl(setting?.value) ?? remoteUrl(dialled?.subject) ?? remoteUrl(denied?.subject);
  const isUp = isReady(machine) || serviceOn(facts, unitOn(machine, cluster.install))?.state === 'active';
  const port = url && dialledPort(url);
  if (url ? port === RKE2_PORT : !denied) return undefined;
  // A balancer may pass another port on to 9345.
  const isPassedOn =
    url && port !== API_PORT && (url.port !== '' || eventsOn(facts, 'rancher-up').length > 0);
  if (!failed && (isUp || isPassedOn)) return undefined;
  const quotes = [
    ...(setting ? [quoteHost(setting.origin, `server: ${setting.value}`, setting.value)] : []),
    ...[setting ? undefined : dialled, failed].filter(isPresent).map(quoteEvent),
  ];
  return {
    url,
    file: setting?.file,
    quotes,
    kind: String(port),
    likely: port !== API_PORT && !(url && denied),
  };
}

function describe(hosts: Group<Misdirected>, { install }: ClusterView): Words {
  const [{ url, name, machine }] = hosts;
  const port = url && dialledPort(url);
  const right = (host: Misdirected) => `https://${host.url?.hostname ?? 'SERVER'}:${RKE2_PORT}`;
  return {
    title: `RKE2 on ${who(hosts, 'host')} tries to join through ${port ? `port ${port}` : "the API server's port"}, not ${RKE2_PORT}`,
    effect: `RKE2 registers nodes on port ${RKE2_PORT}; only k3s does so on ${API_PORT}. The service retries for ever, and the host never becomes a Node.`,
    settle: url
      ? {
          text: `A balancer may pass that port on to ${RKE2_PORT}. The log says whether the API server answers instead, with 401.`,
          ...systemd('log', unitOn(machine, install), name),
        }
      : {
          text: `See whether the server URL has port ${RKE2_PORT}.`,
          on: name,
          command: `sudo grep -rH server: ${configOf('rke2')}*`,
        },
    compared: url && [
      { label: `server on ${name}`, value: url.origin, wrong: true },
      { label: 'Expected', value: right(hosts[0]) },
    ],
    fix: {
      steps: onEach(hosts, (host) => [
        {
          text: `Set the server to ${right(host)} in ${host.file?.startsWith('/') ? host.file : configOf('rke2')}. A balancer or firewall in between must pass that port too.`,
          on: host.name,
        },
        { text: 'Restart RKE2.', ...systemd('restart', unitOn(host.machine, install), host.name) },
      ]),
      confirm: HOST_IS_LISTED,
    },
  };
}

export const rke2WrongJoinPort = machineCheck({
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
  look,
  couldShow: runsRke2,
  needs: null,
  describe,
});
