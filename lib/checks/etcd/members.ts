import { needs, NOT_APPLICABLE, type Outcome, type Problem } from '@/lib/checks/check';
import type { Compared, Quote } from '@/lib/checks/finding';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import { isStarting } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { count } from '@/lib/util/words';

export const MEMBER_LIST = 'etcdctl member list -w table';
export const ENDPOINT_STATUS = 'etcdctl endpoint status --cluster -w table';
export const ETCD_COMMAND_LINE = 'ps -ww -o args= -C etcd';

/** kubeadm adds the member before its image is pulled, and gives the join up to four minutes. */
const JOINING_MS = 5 * 60_000;

const hasNoEtcd = ({ etcd }: Topology): boolean => etcd.layout === 'none' || etcd.layout === 'managed';

/** With no problem found, the check has passed only if the evidence was `enough`. */
export function conclude(topology: Topology, problems: Problem[], enough: boolean, command: string): Outcome {
  if (hasNoEtcd(topology)) return NOT_APPLICABLE;
  return problems.length > 0 || enough ? problems : needs(command);
}

export const machineOf = ({ machine }: { machine: string }) => ({ name: machine });

export function isJoining({ machines }: Topology, member: EtcdMemberView): boolean {
  const machine = machines.named(member.machine);
  return machine !== undefined && isStarting(machine, JOINING_MS);
}

/** Why its state is what it is. */
export const quoteState = ({ origin, name, machine, reason }: EtcdMemberView): Quote => ({
  origin,
  subject: `etcd member ${name || machine}`,
  text: reason,
});

/** Its line of the member list, or its own flags where there is no list. */
export function quoteMember({ facts }: Topology, member: EtcdMemberView, mark?: string): Quote {
  const { id, name, peerUrls, clientUrls } = member;
  const listed = facts.all('etcdMember').find((each) => each.id === id);
  const columns = [id, listed && (name ? 'started' : 'unstarted'), name, peerUrls.join(), clientUrls.join()];
  return {
    origin: listed?.origin ?? member.origin,
    subject: `etcd member ${name || member.machine}`,
    text: columns.filter(Boolean).join(', '),
    mark,
  };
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
