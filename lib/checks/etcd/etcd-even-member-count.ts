import { votersOf } from '@/lib/topology/etcd/health';
import type { EtcdMemberView, Quorum } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { count } from '@/lib/util/words';
import { listMembers } from '@/lib/fixes/etcd/etcdctl';
import { isJoining, quoteMember } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { MEMBER_LIST } from '@/lib/fixes/etcd/commands';

const howToAdd = ({ install, etcd }: Topology) => install.fixes.addEtcdMember(etcd.layout === 'stacked');

function problemOf(topology: Topology, members: EtcdMemberView[], { voters, needed }: Quorum): EtcdProblem {
  const survives = voters - needed;
  const row = (size: number, failures: number) => ({
    label: count(size, 'voter'),
    value: `survives ${count(failures, 'failure')}`,
  });
  return {
    severity: 'warning',
    nodes: [],
    title: `etcd has ${voters} voters, which is no safer than ${voters - 1}`,
    effect:
      survives === 0
        ? 'Both are needed for quorum, so losing either one stops the Kubernetes API.'
        : `Quorum needs ${needed} of them, so an even split of the network stops both halves.`,
    settle:
      topology.etcd.seenThrough === 'api'
        ? listMembers(topology, 'Count the voters in etcd itself: the API shows only those on Nodes.')
        : undefined,
    compared: [{ ...row(voters, survives), note: 'now', wrong: true }, row(voters + 1, survives + 1)],
    evidence: members.map((member) => quoteMember(topology, member)),
    fix: {
      steps: [{ text: `Add a member: ${howToAdd(topology)}. Or retire one, to run ${voters - 1}.` }],
      confirm: listMembers(topology, 'The number of voters should be odd.'),
    },
  };
}

export const etcdEvenMemberCount = etcdCheck({
  id: 'etcd-even-member-count',
  title: 'etcd has an even number of voters',
  explanation:
    'Quorum is more than half of the voters. Two survive no failure and four survive one, the same as one and three, with one more machine that can fail.',
  proof: 'The number of members that vote is even.',
  quietOn: [
    'Learners, which do not vote',
    'A member that is joining',
    "The API server's list of endpoints alone",
  ],
  remedy: 'Add a member or remove one.',
  explainedBy: ['etcd-stale-member'],
  find(topology) {
    const { members, quorum, seenThrough } = topology.etcd;
    const voters = votersOf(members);
    // The count is about to change, one way or the other. Only etcd can tell that a new master's member votes.
    const changing = voters.some(
      (member) => member.state === 'unstarted' || (seenThrough === 'api' && isJoining(topology, member)),
    );
    return quorum && voters.length % 2 === 0 && !changing ? [problemOf(topology, voters, quorum)] : [];
  },
  couldShow: ({ etcd }) => etcd.quorum,
  needs: MEMBER_LIST,
});
