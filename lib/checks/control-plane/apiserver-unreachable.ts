import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import { readKubeletLog } from '@/lib/checks/fixes/services';
import type { Known } from '@/lib/evidence/known';
import type { FailureCode } from '@/lib/evidence/facts';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';

const OUR_SIDE: FailureCode[] = ['dns', 'no-route', 'proxy'];
const SILENCE: FailureCode[] = ['refused', 'timeout', 'reset', 'unavailable'];

type Advice = Pick<Problem, 'nodes' | 'title' | 'settle'> & { steps: FixStep[] };

const askMaster = (on: string | undefined): FixStep => ({
  text: `Ask the API server from ${on ?? 'each master'} itself. If it answers there, the fault is on the way to it.`,
  on,
  command: 'curl -k https://127.0.0.1:6443/livez',
});

function inspectMaster(master: Machine | undefined, { install }: Topology): FixStep[] {
  const isStaticPod = install.installer !== 'k3s' && install.installer !== 'k0s';
  const containers = {
    text: `See whether the API server and etcd run on ${master?.name ?? 'each master'}. "crictl logs ID" gives the last words of one that has exited.`,
    on: master?.name,
    command: "sudo crictl ps -a --name 'kube-apiserver|etcd'",
  };
  const log =
    master &&
    readKubeletLog(
      master,
      install,
      isStaticPod ? 'If neither was started, the kubelet says why.' : 'Its log says why it does not serve.',
    );
  return [...(isStaticPod ? [containers] : []), ...(log ? [log] : [])];
}

function onOurSide(host: string, code: FailureCode): Advice {
  const settle = askMaster(undefined);
  if (code === 'proxy') {
    return {
      nodes: [],
      settle,
      title: `The proxy does not connect Plumbline to ${host}`,
      steps: [{ text: `Repair the proxy, or add ${host} to NO_PROXY where Plumbline runs.` }],
    };
  }
  return {
    nodes: [],
    settle,
    title:
      code === 'dns'
        ? `The API server's name, ${host}, does not resolve from here`
        : `There is no route from here to the API server at ${host}`,
    steps: [
      {
        text: 'Check the VPN, the DNS and the address in the kubeconfig, on the machine where Plumbline runs. If those are right, the host at that address is off.',
        command: code === 'dns' ? sh`getent hosts ${host}` : sh`ping -c 2 ${host}`,
      },
    ],
  };
}

function onTheirSide(
  { server }: Known<'apiContact'>,
  host: string,
  code: FailureCode,
  topology: Topology,
): Advice {
  const { machines, install } = topology;
  const masters = machines.all.filter(isMaster);
  const dialled = machines.find(host);
  const what =
    { refused: 'refuses connections', unavailable: 'answers only with errors' }[code as string] ??
    'does not answer';
  if (dialled && isMaster(dialled)) {
    return {
      nodes: [dialled],
      title: `The API server on ${dialled.name} ${what}`,
      settle: code === 'timeout' ? askMaster(dialled.name) : undefined,
      steps: inspectMaster(dialled, topology),
    };
  }
  const title = `The API server at ${server} ${what}`;
  if (install.managedBy)
    return {
      nodes: [],
      title,
      steps: [
        { text: `Check the cluster's state and its allowed source addresses at ${install.managedBy}.` },
      ],
    };
  const balancer = `${host} is no master's own address, so it is a balancer or a VIP. If the masters answer, repair that.`;
  const tunnel =
    "This address is on Plumbline's own machine. Check the tunnel or local proxy behind it; in a kubeconfig copied from a master, put the master's address in its place.";
  const between = isLoopbackHost(host) ? tunnel : masters.length > 0 && balancer;
  return {
    nodes: [],
    title,
    settle: askMaster(masters[0]?.name),
    steps: [...(between ? [{ text: between }] : []), ...inspectMaster(masters[0], topology)],
  };
}

export const apiserverUnreachable: Check = {
  id: 'apiserver-unreachable',
  family: 'control-plane',
  title: 'API server unreachable',
  explanation:
    "The fault can lie in Plumbline's own network, in a balancer or on a master, and the way that the connection fails tells them apart. Running pods carry on, but nothing is scheduled, scaled or repaired while the API is down.",
  proof: 'The configured API server does not answer, or answers only with server errors.',
  quietOn: [
    'A refused or expired credential, or a wrong CA: the server did answer, and the source says what it said',
  ],
  remedy: 'Ask each master locally, then work outwards.',
  explainedBy: ['control-plane-component-down', 'etcd-quorum-lost', 'kubelet-not-running'],
  run(topology) {
    const contact = topology.facts.one('apiContact');
    if (!contact) return NOT_APPLICABLE;
    const { failure, server, origin } = contact;
    if (!failure || ![...OUR_SIDE, ...SILENCE].includes(failure.code)) return [];
    const host = hostOf(server) ?? server;
    const isOurs = OUR_SIDE.includes(failure.code);
    const { steps, ...advice } = isOurs
      ? onOurSide(host, failure.code)
      : onTheirSide(contact, host, failure.code, topology);
    return [
      {
        ...advice,
        subject: 'cluster',
        severity: 'error',
        effect: isOurs
          ? 'Plumbline cannot read the cluster. The cluster itself may be healthy.'
          : 'Plumbline cannot read the cluster. If the nodes cannot reach it either, running pods carry on, but nothing is scheduled or repaired.',
        evidence: [{ origin, subject: server, text: failure.message }],
        fix: { steps, confirm: { text: 'It answers "ok".', command: 'kubectl get --raw /readyz' } },
      },
    ];
  },
};
