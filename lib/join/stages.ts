/** How far a join has come. Every stage is read from the cluster, never from the installer's word. */
import { findingsOn, isDecisive, tokenIsGone } from './stage-findings';
import { awaitsHost, doneBefore, type Progress } from './stage-progress';
import { READERS } from './stage-readings';
import { suspectsOf } from './stage-suspects';
import { STAGE_NAMES, type JoinMethod, type Stage, type StageName } from './types';

const SECONDS_ALLOWED: Record<StageName, number> = {
  'token-signed': 15,
  'certificate-issued': 15,
  registered: 30,
  'pod-cidr': 5,
  'cni-ready': 90,
  ready: 30,
  'etcd-voting': 60,
};

/** Until the cluster first hears from the host. All but kubeadm download and install before that. */
const SECONDS_TO_START: Record<JoinMethod, number> = { kubeadm: 15, k3s: 90, rke2: 240, kubespray: 1200 };
/** A master first pulls the control plane's images and makes its certificates. */
const MASTER_EXTRA_SECONDS = 60;

/** Added while the operator has not said that the command was run. */
const SECONDS_TO_RUN_IT = 300;

const isSettled = ({ state }: Stage) => state === 'done' || state === 'skipped';

const after = (time: string, seconds: number) => Date.parse(time) + seconds * 1000;

function dueAt(name: StageName, earlier: Stage[], progress: Progress): number {
  const { newcomer, sighting, token, issuedAt, ranAt } = progress;
  const commandAt = token?.issuedAt ?? issuedAt;
  const afterRun = (seconds: number) =>
    ranAt
      ? Math.max(after(ranAt, seconds), after(commandAt, seconds))
      : after(commandAt, seconds + SECONDS_TO_RUN_IT);
  const allowed = SECONDS_ALLOWED[name];
  if (name === 'token-signed') return token?.managed ? after(commandAt, allowed) : afterRun(allowed);
  if (awaitsHost(name, progress))
    return afterRun(
      SECONDS_TO_START[newcomer.method] + (newcomer.role === 'worker' ? 0 : MASTER_EXTRA_SECONDS),
    );
  if (name === 'certificate-issued' && sighting.request) return after(sighting.request.createdAt, allowed);
  return Math.max(...earlier.map(({ at }) => after(at ?? commandAt, allowed)));
}

/** The stage at which the join stands, with why it stands there. */
function explain(stage: Stage, earlier: Stage[], progress: Progress): Stage {
  const { name, state, detail } = stage;
  const { sighting, previous, ranAt } = progress;
  if (name === 'token-signed' && state === 'failed')
    return { ...stage, findings: [tokenIsGone(detail, progress)] };
  const findings = findingsOn(name, progress);
  if (findings.some((finding) => isDecisive(finding, name, progress))) {
    const namesCause = findings.some(({ symptom }) => !symptom);
    return { ...stage, state: 'failed', findings, suspects: namesCause ? [] : suspectsOf(name, progress) };
  }
  // While the cluster cannot be asked, nobody knows that it has not happened.
  const late = sighting.failure
    ? previous.some((was) => was.name === name && was.late)
    : Date.parse(sighting.time) >= dueAt(name, earlier, progress);
  if (!late && state !== 'failed') return stage;
  const unrun = awaitsHost(name, progress) && !ranAt ? [{ text: 'The command has not been run yet.' }] : [];
  return { ...stage, late, findings, suspects: [...unrun, ...suspectsOf(name, progress)] };
}

export function stagesOf(progress: Progress): Stage[] {
  const { sighting } = progress;
  const stages: Stage[] = [];
  let isHeldUp = false;
  for (const name of STAGE_NAMES) {
    const before = doneBefore(progress, name);
    const { state, detail, unseen } = READERS[name](progress);
    const at = state === 'done' ? (before?.at ?? sighting.time) : null;
    const read: Stage = { name, state, detail, at, late: false, findings: [], suspects: [] };
    const stage = before && sighting.failure && state === 'waiting' ? before : read;
    const standsHere: boolean = !isHeldUp && !isSettled(stage) && !unseen;
    stages.push(standsHere ? explain(stage, stages, progress) : stage);
    isHeldUp ||= standsHere;
  }
  return stages;
}

export const hasJoined = (stages: Stage[]): boolean => stages.length > 0 && stages.every(isSettled);
