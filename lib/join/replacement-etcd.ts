/** The steps of a replacement that concern etcd. */
import { confirmHealth, etcdctl, listMembers } from '@/lib/fixes/etcd/etcdctl';
import { CHECKS } from '@/lib/checks/catalogue';
import { backUpCluster } from '@/lib/fixes/backup';
import { isReady } from '@/lib/topology/node-status';
import { runChecks } from '@/lib/analysis/run';
import type { Evidence } from '@/lib/evidence/evidence';
import type { EtcdMemberFact } from '@/lib/evidence/facts';
import { isLost, majorityOf, votersOf } from '@/lib/topology/etcd/health';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { isMaster } from '@/lib/topology/machines';
import { buildTopology } from '@/lib/topology/topology';
import { count, list } from '@/lib/util/words';
import { isRancherJoin } from './endpoint';
import { savedBackupIn } from './replacement-output';
import { unseen, type Replacing, type Standing } from './replacement-step';

const deadMember = ({ topology, dead }: Replacing): EtcdMemberView | undefined =>
  topology.etcd.members.find(({ machine }) => machine === dead);

function recovery({ topology }: Replacing): Standing | undefined {
  const quorumCheck = CHECKS.filter(({ id }) => id === 'etcd-quorum-lost');
  const [lost] = runChecks(quorumCheck, topology).findings;
  return (
    lost && {
      state: 'failed',
      detail: `${lost.title}. No member can be removed or added until quorum is back.`,
      steps: lost.fix.steps,
      warning: lost.fix.warning,
    }
  );
}

/** Why removing it would do harm. */
function objection(replacing: Replacing): Standing | undefined {
  const { topology, dead } = replacing;
  const machine = topology.machines.nodeNamed(dead);
  const member = deadMember(replacing);
  if (machine && !member && !isMaster(machine))
    return { state: 'failed', detail: `${dead} is not a master. Drain and delete it, and join a worker.` };
  if (member ? member.state === 'healthy' : machine && isReady(machine))
    return {
      state: 'waiting',
      detail: `${dead} still looks alive. If it has only just died, that shows within a minute. Otherwise shut it down first.`,
    };
  const others = votersOf(topology.etcd.members).filter((voter) => voter !== member);
  const lost = others.filter(isLost);
  if (!member || others.length - lost.length >= majorityOf(others.length)) return undefined;
  const reason =
    lost.length > 0 ? `Bring back ${list(lost.map((one) => one.machine))} first.` : 'It is the only member.';
  return { state: 'failed', detail: `Without ${dead}, etcd would have no quorum. ${reason}` };
}

export function quorumStanding(replacing: Replacing): Standing {
  const { topology, pasted, issued } = replacing;
  const { layout, quorum } = topology.etcd;
  if (layout === 'none') return { state: 'skipped', detail: 'This cluster has no etcd.' };
  if (issued && quorum?.held !== true)
    return { state: 'done', detail: 'It held when the command was given.' };
  const obstacle = issued ? undefined : (recovery(replacing) ?? objection(replacing));
  if (obstacle) return obstacle;
  if (quorum?.held)
    return {
      state: 'done',
      detail: `etcd has quorum, which takes ${quorum.needed} of its ${count(quorum.voters, 'voter')}.`,
    };
  if (topology.facts.one('apiContact')?.etcdReady)
    return { state: 'done', detail: 'The API server says that etcd works.' };
  if (buildTopology(pasted).etcd.quorum?.held)
    return { state: 'done', detail: 'Your paste shows that etcd has quorum.' };
  return unseen('quorum', replacing, {
    detail: 'Plumbline cannot see whether etcd has quorum. More than half of its members must be healthy.',
    steps: [
      listMembers(topology, 'List the members.', deadMember(replacing)),
      { ...confirmHealth(topology), text: 'Ask each of them, and paste both outputs.' },
    ],
  });
}

export function backupStanding(replacing: Replacing): Standing {
  if (replacing.topology.etcd.layout === 'none')
    return { state: 'skipped', detail: "Back up the cluster's database with its own tools." };
  const saved = savedBackupIn(replacing.pasted);
  if (saved) return { state: 'done', detail: `Saved as ${saved}.` };
  return unseen('backup', replacing, {
    detail: 'A snapshot is the way back if the wrong member is removed. Paste what saving it prints.',
    steps: backUpCluster(replacing.topology, deadMember(replacing)),
  });
}

/** The members in each whole list that was pasted, oldest first. */
function pastedLists({ observations }: Evidence): EtcdMemberFact[][] {
  const ofMembers = observations.filter((seen) => seen.kind === 'etcdMember');
  return ofMembers
    .filter(({ whole }) => whole)
    .map(({ origin }) =>
      ofMembers
        .filter((seen) => seen.origin.source === origin.source)
        .flatMap(({ facts }) => facts.filter(({ line = Infinity }) => line >= (origin.line ?? 0))),
    );
}

function wasRemoved({ observations }: Evidence, id: string): boolean {
  const events = observations.flatMap((seen) => (seen.kind === 'event' ? seen.facts : []));
  return events.some(({ type, subject }) => type === 'etcd-member-removed' && subject === id);
}

function removal(replacing: Replacing, id: string) {
  const { topology, dead } = replacing;
  const args = ['member', 'remove', id];
  const remove = etcdctl(topology, `Remove the member of ${dead}.`, args, { avoid: deadMember(replacing) });
  return {
    steps: [{ ...remove, harm: 'data-loss' as const }],
    warning: `${dead} must not come back with its old data. Wipe it before it is started again.`,
  };
}

/** The API shows etcd's pods, not its members: only etcdctl's output can tell the id, and that it is gone. */
function removalByPaste(replacing: Replacing): Standing {
  const { topology, pasted, dead } = replacing;
  const member = deadMember(replacing);
  const newest = pastedLists(pasted).at(-1) ?? [];
  const listed = newest.find(
    ({ name, peerUrls }) =>
      name === (member?.name ?? dead) || peerUrls.some((url) => member?.peerUrls.includes(url)),
  );
  // A list that lacks a survivor was cut short, or is another cluster's.
  const survivors = topology.etcd.members.filter((one) => one !== member);
  const isWhole = newest.length > 0 && survivors.every(({ name }) => newest.some((one) => one.name === name));
  if (listed ? wasRemoved(pasted, listed.id) : isWhole)
    return { state: 'done', detail: `Your paste shows that ${dead} is not a member.` };
  if (!listed)
    return unseen('remove-member', replacing, {
      detail: "Plumbline does not read etcd itself, so it needs the member's id.",
      steps: [listMembers(topology, 'List the members, and paste the output.', member)],
    });
  return unseen('remove-member', replacing, {
    detail: `${dead} is member ${listed.id}. Paste what the command prints.`,
    ...removal(replacing, listed.id),
  });
}

export function removalStanding(replacing: Replacing): Standing {
  const { newcomer, topology, dead, issued, confirmed } = replacing;
  const { layout } = topology.etcd;
  const member = deadMember(replacing);
  if (isRancherJoin(newcomer)) return { state: 'skipped', detail: 'Deleting its Node removes the member.' };
  if (layout === 'none' || (layout === 'external' && !member))
    return { state: 'skipped', detail: `${dead} ran no etcd member.` };
  const readsEtcd = topology.facts.wholeListing('etcdMember') !== undefined;
  if (!readsEtcd && (!issued || confirmed.includes('remove-member'))) return removalByPaste(replacing);
  if (!member?.id || issued) return { state: 'done', detail: `The old member of ${dead} is not in etcd.` };
  return { state: 'waiting', detail: `${dead} is member ${member.id}.`, ...removal(replacing, member.id) };
}
