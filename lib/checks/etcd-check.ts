import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { hasNoEtcd } from '@/lib/topology/etcd/members';
import type { Topology } from '@/lib/topology/topology';
import { count } from '@/lib/util/words';
import { needs, NOT_APPLICABLE, type Outcome, type Problem } from './check';
import type { Compared } from './finding';

/** With no problem found, the check has passed only if the evidence was `enough`. */
export function conclude(topology: Topology, problems: Problem[], enough: boolean, command: string): Outcome {
  if (problems.length === 0 && hasNoEtcd(topology)) return NOT_APPLICABLE;
  return problems.length > 0 || enough ? problems : needs(command);
}

export const stateRow = ({ machine, state, learner }: EtcdMemberView): Compared => ({
  label: machine,
  value: state,
  note: learner ? 'learner, does not vote' : undefined,
  wrong: state === 'down' || state === 'unstarted',
});

/** How near the cluster is to losing quorum, as a sentence. */
export function marginOf({ etcd: { quorum } }: Topology): string {
  if (quorum?.held === false) return 'etcd is left without a majority, and accepts no writes.';
  if (!quorum || quorum.survives === null) return 'etcd survives one failure fewer than it should.';
  const standing = `etcd still works on ${quorum.healthy} of ${count(quorum.voters, 'voter')}`;
  return quorum.survives === 0
    ? `${standing}, but one more failure stops the Kubernetes API.`
    : `${standing}, and survives ${count(quorum.survives, 'more failure')}.`;
}
