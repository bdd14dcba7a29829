/** Which findings belong to which stage of a join. */
import { awaitsHost, type Progress } from './stage-progress';
import { obstacle } from './requirement';
import type { StageName } from './types';
import { breaksAny } from '@/lib/checks/catalogue';
import type { Finding } from '@/lib/checks/finding';
import { HOST_IS_LISTED } from '@/lib/fixes/joins';
import { quoteValue } from '@/lib/topology/quote';
import type { Capability } from '@/lib/knowledge/capabilities';
import { isMaster } from '@/lib/topology/machines';

/** The installer needs these before the cluster hears from the host. */
const OF_INSTALLER: Capability[] = ['preflight', 'api-path', 'api-trust'];
const OF_KUBELET: Capability[] = ['kubelet', 'registration'];
const OF_ETCD: Capability[] = ['etcd', 'etcd-member'];

const NEEDED_BY: Record<StageName, Capability[]> = {
  'token-signed': ['join-token', 'controllers'],
  'certificate-issued': ['controllers'],
  registered: OF_KUBELET,
  'pod-cidr': ['pod-range', 'controllers'],
  'cni-ready': ['pod-range', 'cni-plugin', 'node-network'],
  ready: [...OF_KUBELET, 'node-ready'],
  'etcd-voting': OF_ETCD,
};

function wouldStop(finding: Finding, stage: StageName, progress: Progress): boolean {
  // Once the cluster has heard from the host, the installer has got past its own checks.
  if (!awaitsHost(stage, progress))
    return (
      breaksAny(finding, NEEDED_BY[stage]) && (stage === 'token-signed' || !breaksAny(finding, ['preflight']))
    );
  const asMaster: Capability[] =
    progress.newcomer.role === 'control-plane' ? ['join-settings', ...OF_ETCD] : [];
  return breaksAny(finding, [...OF_INSTALLER, ...asMaster, ...OF_KUBELET, ...NEEDED_BY[stage]]);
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
  const withCauses = (finding: Finding): Finding[] => [
    finding,
    ...findings.filter(({ id }) => id === finding.causedBy).flatMap(withCauses),
  ];
  const stopping = findings
    .filter((finding) => finding.severity === 'error' && wouldStop(finding, stage, progress))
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
  if (stage === 'pod-cidr') return breaksAny(finding, ['pod-range']) && finding.nodes.includes(newcomer.name);
  // A paste has no time, so once the host has got further it may be of an earlier try.
  return awaitsHost(stage, progress) && isSeenSinceCommand(finding, progress);
}

/** The check itself needs the join's output. A watched join knows its token, and need not wait for that. */
export function tokenIsGone(detail: string, { newcomer, sighting, token }: Progress): Finding {
  const origin = { source: 'kubernetes', locator: 'kube-public/cluster-info', time: sighting.time };
  const signatures = sighting.signedTokens?.join(', ');
  return obstacle('bootstrap-token-expired', {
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
  });
}
