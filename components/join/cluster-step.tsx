import { StepCard } from './frame';
import { QuorumChange } from './quorum-change';
import { RecheckActions } from './recheck-actions';
import { Requirements } from './requirements';
import type { StepProps } from './steps';

export function ClusterStep(props: StepProps) {
  const { state, clusterReadiness } = props.join;
  return (
    <StepCard step="cluster" title="Is the cluster ready?">
      {state !== 'draft' && <p className="text-muted">As it was when the command was given.</p>}
      <Requirements subject="The cluster" requirements={clusterReadiness.requirements} />
      {clusterReadiness.quorum && <QuorumChange {...clusterReadiness.quorum} />}
      <RecheckActions step="cluster" {...props} />
    </StepCard>
  );
}
