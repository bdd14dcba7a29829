/** What kubeadm needs to find the cluster, to trust it, and to be given a certificate. */
import type { Finding } from '@/lib/checks/finding';
import type { FixStep } from '@/lib/knowledge/fix';
import { canonicalIp } from '@/lib/net/range';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import { isMaster } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { sh } from '@/lib/util/shell';
import { count } from '@/lib/util/words';
import { knowsNodes } from './cluster-room';
import { hostAndPort, type JoinInput } from './endpoint';
import { judge, met, obstacle, ofChecks, unknown, unmet, type Verdict } from './requirement';
import type { JoinSetup } from './types';

const RESTORE: FixStep = {
  text: 'On a master, make it again. This also makes a token that lasts a day: delete that with kubeadm token delete.',
  command: 'sudo kubeadm init phase bootstrap-token',
};

const unread = (what: string, setup: JoinSetup) =>
  unknown([`${what} could not be read.`, ...setup.unread].join(' '));

export function clusterInfoIsUsable({ setup }: JoinInput, findings: Finding[]): Verdict {
  const info = setup.clusterInfo;
  if (info === undefined) return unread('cluster-info', setup);
  if (!info?.caHashes.length)
    return unmet('join-cluster-info-missing', {
      severity: 'error',
      title: info ? 'The cluster-info ConfigMap holds no CA' : 'kube-public has no cluster-info ConfigMap',
      effect: 'A joining host learns from it where the API is, and which CA to trust.',
      fix: { steps: [RESTORE] },
    });
  if (info.anonymous === false)
    return unmet('join-cluster-info-closed', {
      severity: 'error',
      title: 'cluster-info cannot be read without a login',
      effect: 'A joining host has no login yet. It would try in silence for five minutes, and then fail.',
      fix: {
        steps: [
          {
            text: 'If the API server has --anonymous-auth=false, take that flag out until the node has joined.',
          },
          { ...RESTORE, text: `Otherwise the role binding for it is missing. ${RESTORE.text}` },
        ],
      },
    });
  const signatures =
    info.signedTokens.length > 0
      ? `is signed for ${count(info.signedTokens.length, 'token')}`
      : 'gets its signature when a token is made';
  return judge(
    ofChecks(findings, 'bootstrap-signer-not-running'),
    met(`It holds the CA, and ${signatures}.`),
  );
}

/** What is wrong with the endpoint that a joined kubelet would go on to use. */
function doubtAbout(
  endpoint: string,
  { newcomer, topology }: JoinInput,
): [string, 'error' | 'warning'] | undefined {
  const { facts, machines } = topology;
  const host = hostOf(endpoint) ?? '';
  const contact = facts.one('apiContact');
  const answers = contact && !contact.failure && hostAndPort(contact.server) === endpoint;
  const intended = hostAndPort(facts.one('kubeadmConfig')?.controlPlaneEndpoint ?? '');
  const machine = machines.find(host);
  if (isLoopbackHost(host))
    return newcomer.method === 'kubespray'
      ? undefined
      : ['which only a host with a proxy of its own can use', 'warning'];
  if (machine && !answers && machine.name === newcomer.replaces)
    return ['the master that is being replaced', 'error'];
  if (machine && !answers && isSilent(machine))
    return [`and ${machine.name} has stopped reporting`, 'warning'];
  if (endpoint === intended) return undefined;
  const isServed =
    answers || (machine && isMaster(machine)) || facts.all('apiServer').some(({ ip }) => ip === host);
  const isGone = !isServed && canonicalIp(host) !== undefined && knowsNodes(topology);
  if (intended) return [`but the cluster's endpoint is ${intended}`, isGone ? 'error' : 'warning'];
  return isGone
    ? ["which is no master's address", facts.one('kubeadmConfig') ? 'error' : 'warning']
    : undefined;
}

export function endpointIsCurrent(input: JoinInput): Verdict {
  const endpoint = hostAndPort(input.setup.clusterInfo?.endpoint ?? '');
  if (!endpoint) return unknown('It is read from cluster-info.');
  const doubt = doubtAbout(endpoint, input);
  if (!doubt) return met(`cluster-info sends nodes to ${endpoint}.`);
  const [reason, severity] = doubt;
  return unmet('join-endpoint-stale', {
    severity,
    title: `cluster-info sends new nodes to ${endpoint}, ${reason}`,
    effect: 'Whatever address the join command names, kubeadm and the kubelet go on to use that one.',
    fix: {
      steps: [
        {
          text: 'Put an address that leads to a working master, and that its certificate names, in the server: line. The signatures are renewed by themselves.',
          command: 'kubectl -n kube-public edit configmap cluster-info',
        },
        {
          text: 'If controlPlaneEndpoint is out of date too, change it.',
          command: 'kubectl -n kube-system edit configmap kubeadm-config',
        },
      ],
    },
  });
}

const TOKENS = 'system:bootstrappers:kubeadm:default-node-token';
const REQUESTS = 'system:certificates.k8s.io:certificatesigningrequests';

interface Binding {
  role: string;
  group: string;
  severity: 'error' | 'warning';
  effect: string;
}

/** Some clusters drop the approving ones on purpose, and approve each request by hand. */
const BINDINGS: Record<string, Binding> = {
  'kubeadm:kubelet-bootstrap': {
    role: 'system:node-bootstrapper',
    group: TOKENS,
    severity: 'error',
    effect: 'A token may not ask for a certificate, so the kubelet never registers.',
  },
  'kubeadm:get-nodes': {
    role: 'kubeadm:get-nodes',
    group: TOKENS,
    severity: 'error',
    effect: 'kubeadm may not look whether the name is taken, and stops.',
  },
  'kubeadm:node-autoapprove-bootstrap': {
    role: `${REQUESTS}:nodeclient`,
    group: TOKENS,
    severity: 'warning',
    effect: 'The join waits until you approve its request with kubectl certificate approve.',
  },
  'kubeadm:node-autoapprove-certificate-rotation': {
    role: `${REQUESTS}:selfnodeclient`,
    group: 'system:nodes',
    severity: 'warning',
    effect: 'The node joins, but its certificate is not renewed unless you approve that.',
  },
};

export function bindingsExist({ setup }: JoinInput): Verdict {
  const missing = setup.missingBindings;
  if (!missing) return unread('The role bindings', setup);
  const findings = Object.entries(BINDINGS)
    .filter(([name]) => missing.includes(name))
    .map(([name, { role, group, severity, effect }]) => {
      const ownRole = {
        text: "Make kubeadm's role, unless it exists.",
        command: sh`kubectl create clusterrole ${role} --verb=get --resource=nodes`,
      };
      const bind = {
        text: 'Make the binding.',
        command: sh`kubectl create clusterrolebinding ${name} --clusterrole=${role} --group=${group}`,
      };
      const title = `The ClusterRoleBinding ${name} is missing`;
      const steps = role === name ? [ownRole, bind] : [bind];
      return obstacle('join-binding-missing', { subject: name, severity, title, effect, fix: { steps } });
    });
  return judge(findings, met('A token may ask for a certificate, and the request is approved.'));
}
