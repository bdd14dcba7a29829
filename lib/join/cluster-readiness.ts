import type { Finding } from '@/lib/checks/finding';
import { SET_ENDPOINT } from '@/lib/fixes/joins';
import { quoteValue } from '@/lib/topology/quote';
import type { CheckId } from '@/lib/knowledge/check-ids';
import { isAtLeast } from '@/lib/util/version';
import { bindingsExist, clusterInfoIsUsable, endpointIsCurrent } from './cluster-discovery';
import { etcdIsHealthy, quorumChange, votersAreOdd } from './cluster-etcd';
import { addressIsFree, knowsNodes, nameIsFree, NODES_UNREAD, podRangeIsFree } from './cluster-room';
import { isRancherJoin, joinsAsMaster, type JoinInput } from './endpoint';
import { methodOf } from './newcomer';
import { asWarning, judge, met, obstacle, ofChecks, unknown, unmet, type Verdict } from './requirement';
import type { ClusterReadiness, Requirement } from './types';

const CONTROL_PLANE_TROUBLES: CheckId[] = [
  'apiserver-unreachable',
  'control-plane-component-down',
  'control-plane-certs-expired',
];

function doubtsAboutMethod({ newcomer: { method }, topology }: JoinInput): Finding[] {
  const { installer, version } = topology.install;
  const doubt = (title: string, effect: string, text: string) => [
    obstacle('join-method-differs', { severity: 'warning', title, effect, fix: { steps: [{ text }] } }),
  ];
  if (installer && installer !== method)
    return doubt(
      `This cluster was made with ${installer}, not ${method}`,
      `A node that ${method} sets up may be refused, or differ from the others.`,
      methodOf(topology)
        ? `Choose ${installer} as the method.`
        : `Add the node with ${installer}'s own tools.`,
    );
  if (method === 'kubeadm' && isAtLeast(version, '1.15') === false)
    return doubt(
      `The commands are for kubeadm 1.15 or later, and this cluster runs ${version}`,
      'An older kubeadm cannot read their config file, or join a master with them.',
      'Upgrade the cluster first, or join by hand.',
    );
  return [];
}

function takesNodes(input: JoinInput, findings: Finding[]): Verdict {
  const { topology } = input;
  const { managedBy, version } = topology.install;
  if (managedBy)
    return unmet('join-managed-control-plane', {
      severity: 'error',
      title: `${managedBy} runs this control plane, so a host cannot be joined by hand`,
      effect: 'The provider gives its nodes their credentials.',
      fix: { steps: [{ text: `Add a node through the node pools of ${managedBy}.` }] },
    });
  const isDown = topology.facts.one('apiContact')?.failure !== undefined;
  const troubles = ofChecks(findings, ...CONTROL_PLANE_TROUBLES);
  return judge(
    [
      ...ofChecks(findings, 'etcd-quorum-lost', 'etcd-nospace'),
      // While the API answers, some master still works.
      ...(isDown ? troubles : troubles.map(asWarning)),
      ...ofChecks(findings, 'cni-not-installed').map(asWarning),
      ...doubtsAboutMethod(input),
    ],
    knowsNodes(topology) ? met(`The API answers${version ? `, at ${version}` : ''}.`) : unknown(NODES_UNREAD),
  );
}

function hasStableEndpoint({ newcomer, topology }: JoinInput): Verdict {
  const config = topology.facts.one('kubeadmConfig');
  if (!config) return unknown('The kubeadm-config ConfigMap could not be read.');
  if (config.controlPlaneEndpoint) return met(`controlPlaneEndpoint is ${config.controlPlaneEndpoint}.`);
  return unmet('no-control-plane-endpoint', {
    severity: 'error',
    title: `${newcomer.name} cannot join as a master: the cluster has no controlPlaneEndpoint`,
    effect: 'kubeadm refuses a second master without one. Workers can still join.',
    evidence: [quoteValue(config.origin, 'kubeadm-config', 'controlPlaneEndpoint', 'not set')],
    fix: SET_ENDPOINT,
  });
}

export function clusterReadiness({
  findings,
  ...input
}: JoinInput & { findings: Finding[] }): ClusterReadiness {
  const { newcomer, topology } = input;
  const requirements: Requirement[] = [];
  const add = (id: string, title: string, verdict: Verdict) => requirements.push({ id, title, ...verdict });

  add('control-plane', 'The control plane takes new nodes', takesNodes(input, findings));
  if (topology.install.managedBy) return { requirements, quorum: null };
  add('name', 'The name is free', nameIsFree(input));
  add('address', 'The address is free', addressIsFree(input));
  add('pod-range', 'A pod range is free', podRangeIsFree(input, findings));
  if (!isRancherJoin(newcomer)) {
    add('cluster-info', 'cluster-info is published', clusterInfoIsUsable(input, findings));
    add('endpoint', 'Its endpoint is current', endpointIsCurrent(input));
    add('bindings', 'The bootstrap role bindings exist', bindingsExist(input));
  }
  if (!joinsAsMaster(newcomer)) return { requirements, quorum: null };

  if (newcomer.method === 'kubeadm')
    add('control-plane-endpoint', 'The masters share an endpoint', hasStableEndpoint(input));
  add('etcd', 'etcd is healthy', etcdIsHealthy(input, findings));
  const quorum = quorumChange(input);
  if (quorum) add('quorum', 'etcd will have an odd number of voters', votersAreOdd(quorum.after));
  return { requirements, quorum };
}
