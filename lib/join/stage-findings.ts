/** Which findings belong to which stage of a join. */
import { awaitsHost, type Progress } from './stage-progress';
import type { StageName } from './types';
import type { Problem } from '@/lib/checks/check';
import type { Finding } from '@/lib/checks/finding';
import { bootstrapTokenExpired } from '@/lib/checks/joining/bootstrap-token-expired';
import { HOST_IS_LISTED } from '@/lib/checks/joining/steps';
import { API_BLOCKERS, KUBELET_STOPPERS } from '@/lib/checks/nodes/causes';
import { quoteValue } from '@/lib/checks/quote';
import { runChecks } from '@/lib/checks/run';
import { isMaster } from '@/lib/topology/machines';

/** These stop the installer before the cluster hears from the host. */
const STOP_INSTALLER = [
  ...API_BLOCKERS,
  'bootstrap-token-expired',
  'ca-hash-mismatch',
  'leftovers-of-earlier-install',
  'duplicate-hostname',
  'proxy-intercepts-api-traffic',
  'apiserver-unreachable',
  'ip-forward-disabled',
  'bridge-netfilter-off',
  'version-skew-unsupported',
  'k3s-node-password-rejected',
  'k3s-server-config-mismatch',
  'rke2-wrong-join-port',
];

const ETCD_FAULTS = [
  'etcd-quorum-lost',
  'etcd-member-unreachable',
  'etcd-stale-member',
  'etcd-unstarted-member',
  'etcd-cert-missing-san',
  'etcd-cluster-id-mismatch',
  'etcd-initial-cluster-mismatch',
  'etcd-peer-scheme-mismatch',
  'etcd-peer-url-loopback',
  'etcd-client-listener-loopback',
];

const STOP_MASTER = ['certificate-key-invalid', 'no-control-plane-endpoint', ...ETCD_FAULTS];
const STOP_KUBELET = [...KUBELET_STOPPERS, 'kubelet-not-running'].filter(
  (id) => !STOP_INSTALLER.includes(id),
);
const NO_RANGE = ['cluster-cidr-exhausted', 'pod-cidr-not-assigned'];

const STOPPED_BY: Record<StageName, string[]> = {
  'token-signed': ['bootstrap-signer-not-running', 'bootstrap-token-expired', 'control-plane-component-down'],
  'certificate-issued': ['control-plane-component-down'],
  registered: STOP_KUBELET,
  'pod-cidr': [...NO_RANGE, 'control-plane-component-down'],
  'cni-ready': [
    ...NO_RANGE,
    'cni-not-installed',
    'cni-agent-not-running',
    'cni-config-missing',
    'cni-binary-missing',
    'cni-bin-dir-mismatch',
    'calico-bgp-peer-down',
    'flannel-lease-missing',
    'flannel-subnet-env-missing',
  ],
  ready: [...STOP_KUBELET, 'node-not-ready'],
  'etcd-voting': ETCD_FAULTS,
};

function checksStopping(stage: StageName, progress: Progress): string[] {
  if (!awaitsHost(stage, progress)) return STOPPED_BY[stage];
  const asMaster = progress.newcomer.role === 'control-plane' ? STOP_MASTER : [];
  return [...STOP_INSTALLER, ...asMaster, ...STOP_KUBELET, ...STOPPED_BY[stage]];
}

const quotesFrom = ({ evidence }: Finding, host: string) =>
  evidence.filter(({ origin }) => origin.host === host);

/** Another worker's fault says nothing of this join. A master's does, if it is one of serving the cluster. */
function concernsJoin(finding: Finding, { newcomer, topology }: Progress): boolean {
  const { check, nodes } = finding;
  if (nodes.length === 0 || nodes.includes(newcomer.name) || quotesFrom(finding, newcomer.name).length > 0)
    return true;
  const masters = topology.machines.all.filter(isMaster).map(({ name }) => name);
  return (
    /^(etcd|control-plane|firewall|apiserver)-/.test(check) && nodes.some((name) => masters.includes(name))
  );
}

function isSeenSinceCommand(finding: Finding, { newcomer, token, issuedAt }: Progress): boolean {
  const commandAt = Date.parse(token?.issuedAt ?? issuedAt);
  return quotesFrom(finding, newcomer.name).some(
    ({ origin }) => !origin.time || Date.parse(origin.time) >= commandAt,
  );
}

/** No kubelet runs before the join starts it. */
const isNormalBeforeJoin = (finding: Finding, progress: Progress): boolean =>
  finding.check === 'kubelet-not-running' && !isSeenSinceCommand(finding, progress);

/** The errors that would stop this stage, each after its causes. */
export function findingsOn(stage: StageName, progress: Progress): Finding[] {
  const { findings } = progress;
  const checks = checksStopping(stage, progress);
  const withCauses = (finding: Finding): Finding[] => [
    finding,
    ...findings.filter(({ id }) => id === finding.causedBy).flatMap(withCauses),
  ];
  const stopping = findings
    .filter(({ check, severity }) => severity === 'error' && checks.includes(check))
    .filter((finding) => concernsJoin(finding, progress) && !isNormalBeforeJoin(finding, progress))
    .flatMap(withCauses);
  return findings.filter((finding) => stopping.includes(finding));
}

/**
 * Whether it shows that waiting will not help. A new Node has symptoms for a while, and what a host report
 * showed before the command may have been put right since: those count only once the stage is late.
 */
export function isDecisive(finding: Finding, stage: StageName, progress: Progress): boolean {
  const { newcomer } = progress;
  if (stage === 'pod-cidr') return NO_RANGE.includes(finding.check) && finding.nodes.includes(newcomer.name);
  // A paste has no time, so once the host has got further it may be of an earlier try.
  return awaitsHost(stage, progress) && isSeenSinceCommand(finding, progress);
}

/** The check itself needs the join's output. A watched join knows its token, and need not wait for that. */
export function tokenIsGone(detail: string, { newcomer, topology, sighting, token }: Progress): Finding[] {
  const origin = { source: 'kubernetes', locator: 'kube-public/cluster-info', time: sighting.time };
  const signatures = sighting.signedTokens?.join(', ');
  const problem: Problem = {
    severity: 'error',
    nodes: [newcomer],
    title: `${detail}, so ${newcomer.name} cannot join`,
    effect: 'kubeadm join waits five minutes in silence, and then fails.',
    compared: token ? [{ label: `Token ${token.id}`, value: `given out until ${token.expiresAt}` }] : [],
    evidence:
      signatures === undefined
        ? []
        : [quoteValue(origin, 'ConfigMap cluster-info', 'signatures', signatures || 'none')],
    fix: {
      steps: [
        { text: 'If kubeadm join is still waiting, stop it with Ctrl-C.', on: newcomer.name },
        { text: 'Get a new command from this wizard, and run it. It comes with a new token.' },
      ],
      confirm: HOST_IS_LISTED,
    },
  };
  return runChecks([{ ...bootstrapTokenExpired, run: () => [problem] }], topology).findings;
}
