/** Whether etcd as a whole works, whoever its members are. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import { answers, endpointsIn, isPasted, isSilent, type Endpoint } from './endpoints';
import { etcdEvents, failedElections } from './log';

/** The API server's verdict on its storage, if it gave one. */
export function storageReady(facts: FactIndex): boolean | undefined {
  const contact = facts.one('apiContact');
  return contact?.failure ? undefined : contact?.etcdReady;
}

function isApiFailing(facts: FactIndex): boolean {
  const failure = facts.one('apiContact')?.failure?.code ?? '';
  return (
    storageReady(facts) === false ||
    ['refused', 'reset', 'unavailable'].includes(failure) ||
    etcdEvents(facts, 'etcd-request-failed').length > 0
  );
}

/** Unlike a timeout, which is also what etcdctl reports of a running member that has no leader. */
export const isGone = ({ failure }: Endpoint) => failure?.code === 'refused' || failure?.code === 'no-route';

/**
 * With no endpoint answering, silence may be our own lack of access. It is etcd's only when the API
 * server blames etcd, or is failing too while etcd's hosts can be reached, as a refusal shows.
 */
export function isOutageConfirmed(facts: FactIndex): boolean {
  const endpoints = endpointsIn(facts);
  const isWitnessed = ({ failure }: Endpoint) => failure?.code === 'refused' || storageReady(facts) === false;
  return isApiFailing(facts) && endpoints.every(isSilent) && endpoints.some(isWitnessed);
}

/** The live API works on etcd, and only older words of its members can say otherwise. */
export const isVouchedFor = (facts: FactIndex): boolean =>
  storageReady(facts) === true && endpointsIn(facts).every(isPasted);

/** Whether something shows that etcd agrees on writes now. */
export const commits = (facts: FactIndex): boolean =>
  isVouchedFor(facts) ||
  etcdEvents(facts, 'etcd-component-healthy').length > 0 ||
  endpointsIn(facts).some((each) => answers(each) && (each.committed ?? typeof each.leaderId === 'string'));

/** Whether members say that they have no leader, or all let their health checks time out while clients fail too. */
export function isStalled(facts: FactIndex): boolean {
  if (commits(facts) || storageReady(facts)) return false;
  const endpoints = endpointsIn(facts);
  const noneCommits = endpoints.length > 1 && endpoints.every((each) => isPasted(each) && isSilent(each));
  const someHang = endpoints.some(({ failure }) => failure?.code === 'timeout');
  return (
    failedElections(facts).length > 0 ||
    endpoints.some(({ leaderless }) => leaderless) ||
    (noneCommits && someHang && (isApiFailing(facts) || endpoints.some(isGone)))
  );
}
