/** A check of etcd, which judges the members together, and the words that several share. */
import { confirmHealth, withEtcdctl } from '@/lib/fixes/etcd/etcdctl';
import type { Fix } from '@/lib/knowledge/fix';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { hasNoEtcd } from '@/lib/topology/etcd/members';
import type { Topology } from '@/lib/topology/topology';
import { count } from '@/lib/util/words';
import { needs, NOT_APPLICABLE, type Outcome, type Problem, type Check, type CheckContext } from './check';
import type { Compared } from './finding';

/** By default an error, whose fix is confirmed by every member's health. */
export type EtcdProblem = Omit<Problem, 'severity' | 'fix'> & {
  severity?: Problem['severity'];
  fix: Partial<Fix> & Pick<Fix, 'steps'>;
};

interface EtcdCheck extends Omit<Check, 'run' | 'family'> {
  find(topology: Topology, context: CheckContext): EtcdProblem[] | Exclude<Outcome, Problem[]>;
  /** Missing evidence is never a pass: truthy when this would have shown the fault. */
  couldShow(topology: Topology): unknown;
  /** Otherwise, the command whose output would. */
  needs: string;
}

export const etcdCheck = (check: EtcdCheck): Check => ({
  ...check,
  family: 'etcd',
  run(topology, context) {
    const found = check.find(topology, context);
    if (!Array.isArray(found)) return found;
    if (found.length === 0 && hasNoEtcd(topology)) return NOT_APPLICABLE;
    if (found.length === 0 && !check.couldShow(topology)) return needs(check.needs);
    return found.map(
      ({ severity = 'error', fix: { confirm = confirmHealth(topology), ...fix }, ...problem }) => ({
        ...problem,
        severity,
        fix: withEtcdctl(topology, { ...fix, confirm }),
      }),
    );
  },
});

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
