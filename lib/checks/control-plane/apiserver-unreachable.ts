import { needs, type Check, type CheckContext, type Problem } from '@/lib/checks/check';
import { readKubeletLog } from '@/lib/fixes/services';
import { quoteHost } from '@/lib/topology/quote';
import type { FailureCode } from '@/lib/evidence/facts';
import type { FixStep } from '@/lib/knowledge/fix';
import { crictlOf } from '@/lib/knowledge/installers/installer';
import { MANIFESTS } from '@/lib/knowledge/installers/static-pods';
import { API_PORT, portOf } from '@/lib/net/ports';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { exists } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { only } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { answersOf, apiFailuresOf, type ApiFailure } from '@/lib/topology/control-plane/api-failures';
import { apiPortOn, masterAt, mastersOf, servesApi } from '@/lib/topology/control-plane/api-servers';
import { causeOfOutage } from './causes';
import { bypassesOf } from '@/lib/topology/control-plane/balancers';

type Advice = Pick<Problem, 'nodes' | 'title' | 'settle'> & { steps: FixStep[] };

const WHAT: Partial<Record<FailureCode, string>> = {
  refused: 'refuses connections',
  unavailable: 'answers only with errors',
  reset: 'closes connections without an answer',
};

const askMaster = (on: string | undefined): FixStep => ({
  text: `Ask the API server from ${on ?? 'each master'} itself. If it answers there, the fault is on the way to it.`,
  on,
  command: 'curl -k https://127.0.0.1:6443/livez',
});

function inspectMaster(master: Machine | undefined, { install }: Topology): FixStep[] {
  const isStaticPod = !install.profile.traits.embedsControlPlane;
  const containers = {
    text: `See whether the API server and etcd run on ${master?.name ?? 'each master'}. "crictl logs ID" gives the last words of one that has exited.`,
    on: master?.name,
    command: `${crictlOf(install.profile)} ps -a --name 'kube-apiserver|etcd'`,
  };
  const why = isStaticPod
    ? 'If neither was started, the kubelet says why.'
    : 'Its log says why it does not serve.';
  return [...(isStaticPod ? [containers] : []), ...(master ? [readKubeletLog(master, install, why)] : [])];
}

function onTheWay({ code, from, live }: ApiFailure, host: string): Advice {
  const here = from?.name ?? (live ? 'here' : 'the machine that asked');
  const advice = { nodes: [], settle: askMaster(undefined) };
  if (code === 'proxy') {
    const steps = [{ text: `Repair the proxy, or add ${host} to NO_PROXY where Plumbline runs.` }];
    return { ...advice, steps, title: `The proxy does not connect Plumbline to ${host}` };
  }
  const step = {
    text: 'Check the VPN, the DNS and the address in the kubeconfig, on the machine that asked. If those are right, the host at that address is off.',
    on: from?.name,
    command: code === 'dns' ? sh`getent hosts ${host}` : sh`ping -c 2 ${host}`,
  };
  const title =
    code === 'dns'
      ? `The API server's name, ${host}, does not resolve from ${here}`
      : `There is no route from ${here} to the API server at ${host}`;
  return { ...advice, title, steps: [step] };
}

function onMaster({ code, endpoint, from }: ApiFailure, master: Machine, topology: Topology): Advice {
  const { name } = master;
  const port = apiPortOn(topology, master);
  const dialled = portOf(endpoint);
  const steps = inspectMaster(master, topology);
  if (port && dialled && port !== dialled)
    steps.unshift({
      text: `The API server listens on ${port}. Dial that, or repair the balancer that should hold ${dialled}.`,
    });
  else if (servesApi(master.facts))
    steps.unshift({
      text: `It is running, so look at the firewalls between ${from?.name ?? 'the client'} and ${name}.`,
    });
  return {
    nodes: [master],
    title: `The API server on ${name} ${WHAT[code] ?? 'does not answer'}`,
    settle: WHAT[code] ? undefined : askMaster(name),
    steps,
  };
}

function onEndpoint({ code, endpoint }: ApiFailure, host: string, topology: Topology): Advice {
  const { managedBy } = topology.install;
  const title = `The API server ${endpoint ? `at ${endpoint} ` : ''}${WHAT[code] ?? 'does not answer'}`;
  if (managedBy)
    return {
      nodes: [],
      title,
      steps: [{ text: `Check the cluster's state and its allowed source addresses at ${managedBy}.` }],
    };
  const [master] = mastersOf(topology);
  const balancer = `${host} is no master's own address, so it is a balancer or a VIP. If the masters answer, repair that.`;
  const tunnel =
    "This address is on the machine that asked. Check the tunnel or local proxy behind it; in a kubeconfig copied from a master, put the master's address in its place.";
  const between = isLoopbackHost(host) ? tunnel : host && master?.addresses.length && balancer;
  const steps = [...(between ? [{ text: between }] : []), ...inspectMaster(master, topology)];
  return { nodes: [], title, settle: askMaster(master?.name), steps };
}

function onStorage({ endpoint }: ApiFailure, master: Machine | undefined, topology: Topology): Advice {
  const { managedBy } = topology.install;
  const text = managedBy
    ? `Check the cluster's state at ${managedBy}.`
    : "The API server's log says why: the endpoints that it is given, its client certificate, or a firewall on the way.";
  return {
    nodes: master ? [master] : [],
    title: `The API server ${master ? `on ${master.name}` : `at ${endpoint}`} cannot use its datastore`,
    steps: [{ text }, ...(managedBy ? [] : inspectMaster(master ?? mastersOf(topology)[0], topology))],
  };
}

function adviceOn(failure: ApiFailure, topology: Topology, { isExplained }: CheckContext): Advice {
  const { endpoint, code, from, live } = failure;
  const host = hostOf(endpoint ?? '') ?? '';
  const master = endpoint ? masterAt(topology, endpoint, from) : only(mastersOf(topology));
  if (failure.storage) return onStorage(failure, master, topology);
  const isOnTheWay = code === 'dns' || code === 'proxy' || (code === 'no-route' && (live || !master));
  if (isOnTheWay) return onTheWay(failure, host);
  if (!master) return onEndpoint(failure, host, topology);
  const advice = onMaster(failure, master, topology);
  if (!from || isExplained(master) || !isExplained(from)) return advice;
  return { ...advice, nodes: [from], title: `${from.name} cannot reach the API server on ${master.name}` };
}

/** Masters whose own list of ports lacks the API server's. */
function closedPorts(topology: Topology): ApiFailure[] {
  return mastersOf(topology).flatMap((master) => {
    const { name } = master;
    const listing = master.facts.whole('listener') ?? master.facts.whole('listener', 'tcp');
    const port = apiPortOn(topology, master) ?? API_PORT;
    const shouldServe =
      exists(master.facts, `${MANIFESTS}/kube-apiserver.yaml`)?.is && !servesApi(master.facts);
    if (!listing || !shouldServe || master.facts.on('listener').some((open) => open.port === port)) return [];
    return {
      endpoint: `${name}:${port}`,
      code: 'refused',
      quote: quoteHost(listing, `Nothing listens on port ${port}.`),
    };
  });
}

export const apiserverUnreachable: Check = {
  id: 'apiserver-unreachable',
  family: 'control-plane',
  symptom: true,
  title: 'API server unreachable',
  explanation:
    "The fault can lie in the client's own network, in a balancer or on a master, and the way that the connection fails tells them apart. Running pods carry on, but nothing is scheduled, scaled or repaired while the API is down.",
  proof:
    'The API server does not answer Plumbline, kubectl, a kubelet or a join, answers only with server errors, or has no open port on its master.',
  quietOn: [
    'kubectl without a kubeconfig, which tries localhost:8080',
    'A refused or expired credential, or a wrong CA: the server did answer, and the source says what it said',
    'Refusals that a kubelet logged before the API server came up',
  ],
  remedy: 'Ask each master locally, then work outwards.',
  breaks: ['preflight'],
  showsLossOf: ['api-path', 'etcd', 'etcd-member', 'kubelet'],
  explainedBy: [
    'node-ip-changed',
    'advertise-address-wrong-interface',
    'rke2-wrong-join-port',
    'proxy-intercepts-api-traffic',
    'firewall-blocks-api-port',
    'control-plane-component-down',
  ],
  run(topology, context) {
    const { facts } = topology;
    // A worker that is tied to one master says nothing of the others, and has a finding of its own.
    const tied = new Set(bypassesOf(topology).map(({ machine }) => machine));
    const asked = apiFailuresOf(topology).filter(({ from }) => !from || !tied.has(from));
    const failures = [...asked, ...closedPorts(topology)];
    const failure = failures.find(({ endpoint }) => endpoint) ?? failures[0];
    if (!failure) {
      const hasAnswered = facts.one('apiContact') ?? answersOf(facts)[0];
      return hasAnswered || mastersOf(topology).some(({ facts }) => servesApi(facts))
        ? []
        : needs('kubectl get nodes');
    }
    const { steps, ...advice } = adviceOn(failure, topology, context);
    const who = failure.live
      ? 'Plumbline cannot read the cluster'
      : 'No request gets through at that address';
    return [
      {
        ...advice,
        // One that blames its storage does suffer from a member that hangs.
        causedBy: failure.storage ? undefined : causeOfOutage(topology, advice.nodes, context.causes),
        subject: 'cluster',
        severity: 'error',
        effect: `${who}. If the nodes cannot reach it either, running pods carry on, but nothing is scheduled or repaired.`,
        evidence: failures.map(({ quote }) => quote),
        fix: { steps, confirm: { text: 'It answers "ok".', command: 'kubectl get --raw /readyz' } },
      },
    ];
  },
};
