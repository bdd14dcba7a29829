import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf } from '@/lib/evidence/known';
import { answers, isPasted, isSilent, type Endpoint } from './endpoints';
import type { Seat } from './roster';
import { etcdProgramOn, remoteHosts } from './settings';
import { etcdEvents, peerTroubles, speakerOf } from './log';
import { commits, isGone, isOutageConfirmed, isStalled, isVouchedFor, storageReady } from './outage';
import { serviceOn } from '@/lib/topology/host';
import type { EtcdMemberView, Quorum } from './view';
import {
  conditionOf,
  isOlderBy,
  isSilent as isNodeSilent,
  isStarting,
  NOTICED_MS,
} from '@/lib/topology/node-status';

export type Health = Pick<EtcdMemberView, 'state' | 'reason' | 'origin'>;

/** What is known of the cluster as a whole, against which each member's own evidence is judged. */
export interface Situation {
  facts: FactIndex;
  clusterId?: string;
  endpoints: Endpoint[];
  /** The endpoints that answered for this cluster. */
  answering: Endpoint[];
  leaderId?: string;
}

const health = (state: Health['state'], reason: string, { origin }: { origin: Origin }): Health => ({
  state,
  reason,
  origin,
});

/** What a peer's log, kubeadm or its own service manager says of a member. */
function healthFromHosts(facts: FactIndex, { id, machine, peerUrls, clientUrls }: Seat): Health | undefined {
  const service = serviceOn(machine.facts, 'etcd');
  if (service?.state === 'failed' || service?.state === 'restarting')
    return health('down', 'Its service keeps failing.', service);
  const hosts = [machine.name, ...machine.addresses, ...remoteHosts([...peerUrls, ...clientUrls])];
  const isIts = (address = '') => remoteHosts([address]).some((host) => hosts.includes(host));
  const silent = peerTroubles(facts, 'etcd-peer-silent').find(({ values }) =>
    id ? values?.peer === id : isIts(values?.address),
  );
  const { address, cause } = silent?.values ?? {};
  if (silent) return health('down', `${speakerOf(silent)} calls it at ${address}: ${cause}.`, silent);
  const blocking = etcdEvents(facts, 'etcd-member-blocks-join').find(({ subject }) => isIts(subject));
  return blocking && health('down', `kubeadm got no answer from ${blocking.subject}.`, blocking);
}

function healthFromApi(facts: FactIndex, { machine }: Seat): Health | undefined {
  const program = etcdProgramOn(facts, machine.name);
  const voter = conditionOf(machine, 'EtcdIsVoter');
  const conditions = { origin: machine.node ? originOf(machine.node, 'conditions') : machine.origin };
  const unknown = (reason: string) => health('unknown', reason, conditions);
  if (isStarting(machine) && !program?.ready) return unknown('Its node is still joining.');
  // k3s's leader writes this condition, so it stays current when the node's own kubelet is gone.
  if (voter?.reason === 'Unhealthy')
    return health('down', 'Its Node has EtcdIsVoter=False (Unhealthy).', conditions);
  if (isNodeSilent(machine))
    return unknown('Its Node has stopped reporting, so what the API says of it is out of date.');
  if (program?.ready === false) return health('down', 'Its static pod is not ready.', program);
  if (storageReady(facts) === false)
    return unknown('The API server cannot use etcd, so what it last said is out of date.');
  if (program?.ready === true) return health('healthy', 'Its static pod is ready.', program);
  return voter?.status === 'True'
    ? health('healthy', 'Its Node has EtcdIsVoter=True.', conditions)
    : undefined;
}

function healthOfAnswer(endpoint: Endpoint, { clusterId, leaderId }: Situation): Health {
  const { endpoint: url, clusterId: own } = endpoint;
  if (own && own !== clusterId)
    return health('down', `${url} answers for another cluster, ${own}.`, endpoint);
  if (endpoint.leaderId !== null) return health('healthy', `It answers at ${url}.`, endpoint);
  return leaderId && endpoint.leaderless
    ? health('down', 'It answers, but is cut off from the leader that the others follow.', endpoint)
    : health('healthy', 'It answers, but has no leader.', endpoint);
}

function healthOfFailure(seat: Seat, endpoint: Endpoint, situation: Situation): Health {
  const { facts, answering, leaderId } = situation;
  const { code, message = '' } = endpoint.failure ?? {};
  const fromApi = healthFromApi(facts, seat);
  const isOutage = isPasted(endpoint)
    ? isGone(endpoint) && (isStalled(facts) || isOutageConfirmed(facts))
    : isOutageConfirmed(facts);
  const canTell =
    isSilent(endpoint) && (answering.length > 0 || isOutage || (commits(facts) && !endpoint.local));
  if (!canTell) return healthFromHosts(facts, seat) ?? fromApi ?? health('unknown', message, endpoint);
  // A firewall between it and us looks like a dead host, but never like a closed port.
  const aliveElsewhere = seat.id === leaderId || (code !== 'refused' && fromApi?.state === 'healthy');
  const doubt = `${message} The cluster still counts on it, so the fault may lie on the way there.`;
  return aliveElsewhere ? health('unknown', doubt, endpoint) : health('down', message, endpoint);
}

/** What the API says of a member, where that is newer than what its host said. */
function healthSince(endpoint: Endpoint, seat: Seat, facts: FactIndex): Health | undefined {
  const now = isPasted(endpoint) ? healthFromApi(facts, seat) : undefined;
  if (now?.origin.source !== 'kubernetes') return undefined;
  if (now.state !== 'healthy')
    return answers(endpoint) && isOlderBy(endpoint.origin, now.origin, now.state === 'down' ? 0 : NOTICED_MS)
      ? now
      : undefined;
  // A pod stays ready for a while after its member has stopped.
  const wasWell = answers(endpoint) && !endpoint.leaderless;
  return !wasWell && isOlderBy(endpoint.origin, now.origin, NOTICED_MS) ? now : undefined;
}

export function healthOf(seat: Seat, endpoint: Endpoint | undefined, situation: Situation): Health {
  if (seat.name === '')
    return health('unstarted', 'It was added to the cluster, and has never started.', seat);
  if (!endpoint) {
    const { facts, leaderId } = situation;
    const fromApi = healthFromApi(facts, seat);
    // A log may be old, unlike what the API says live, or who leads.
    const isAlive =
      seat.id === leaderId ||
      (fromApi?.state === 'healthy' && fromApi.origin.time !== null && !isStalled(facts));
    const fromHosts = isAlive ? undefined : healthFromHosts(facts, seat);
    return fromHosts ?? fromApi ?? health('unknown', 'No endpoint is configured for it.', seat);
  }
  return (
    healthSince(endpoint, seat, situation.facts) ??
    (answers(endpoint) ? healthOfAnswer(endpoint, situation) : healthOfFailure(seat, endpoint, situation))
  );
}

export const isLost = ({ state }: Health): boolean => state === 'down' || state === 'unstarted';

export const votersOf = (members: EtcdMemberView[]): EtcdMemberView[] =>
  members.filter(({ learner }) => !learner);

export const majorityOf = (voters: number): number => Math.floor(voters / 2) + 1;

const tooManyLost = (voters: EtcdMemberView[]) =>
  voters.length - voters.filter(isLost).length < majorityOf(voters.length);

/** A cluster that works has a majority. If most members look dead all the same, we cannot tell which are. */
export function withoutContradiction(members: EtcdMemberView[], situation: Situation): EtcdMemberView[] {
  const { facts, answering, leaderId } = situation;
  // Without quorum, the API could not have recorded that those pods are not ready.
  const knowLeader = answering.some((each) => each.leaderId !== undefined);
  const isWitnessed =
    isOutageConfirmed(facts) || isStalled(facts) || peerTroubles(facts, 'etcd-peer-silent').length > 0;
  const working =
    isVouchedFor(facts) || (knowLeader ? leaderId !== undefined : commits(facts) || !isWitnessed);
  if (!working || !tooManyLost(votersOf(members))) return members;
  return members.map((member) =>
    member.state === 'down'
      ? { ...member, state: 'unknown', reason: `${member.reason} Yet the cluster has quorum.` }
      : member,
  );
}

function isHeld(voters: EtcdMemberView[], healthy: number, situation: Situation): boolean | null {
  const { facts, answering, leaderId } = situation;
  // etcd's own word comes first: the configured etcd need not be the one that the API server uses.
  if (leaderId || commits(facts)) return true;
  if (tooManyLost(voters) || isStalled(facts)) return false;
  if (storageReady(facts)) return true;
  if (answering.some(({ leaderId }) => leaderId === null)) return null;
  return healthy >= majorityOf(voters.length) && storageReady(facts) !== false ? true : null;
}

export function quorumOf(members: EtcdMemberView[], situation: Situation): Quorum {
  const voters = votersOf(members);
  const needed = majorityOf(voters.length);
  const healthy = voters.filter(({ state }) => state === 'healthy').length;
  const held = isHeld(voters, healthy, situation);
  const allKnown = held !== null && voters.every(({ state }) => state !== 'unknown');
  const spare = held ? Math.max(0, healthy - needed) : 0;
  return { voters: voters.length, needed, healthy, held, survives: allKnown ? spare : null };
}
