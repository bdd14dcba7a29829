import { setTimeout as sleep } from 'node:timers/promises';
import { isAnswering, type Contact } from './endpoint';

/** By default a member notices a lost leader or majority within two seconds. */
const ELECTION_MS = 3000;
const POLL_MS = 250;

/** False when there is no leader, or one that may just have died or lost its majority. */
function isSettled(contacts: Contact[]): boolean {
  const statuses = contacts.filter(isAnswering).map(({ status }) => status);
  if (statuses.some(({ leaderId }) => leaderId === null)) return false;
  if (statuses.length === 0 || statuses.length === contacts.length) return true;
  const leaderAnswers = statuses.some(({ memberId, leaderId }) => memberId === leaderId);
  return leaderAnswers && statuses.filter(({ learner }) => !learner).length > contacts.length / 2;
}

async function askAgain(contact: Contact): Promise<Contact> {
  if (!isAnswering(contact)) return contact;
  const before = contact.status;
  const now = await contact.client.status().catch(() => before);
  const leaderless = now.leaderId === null && before.leaderless;
  return { ...contact, status: { ...now, leaderless } };
}

/** Waits out an election, so that one is not reported as lost quorum, nor a dead leader as alive. */
export async function afterElection(first: Contact[]): Promise<Contact[]> {
  const end = performance.now() + ELECTION_MS;
  // Each member that starts without a leader counts as leaderless until it names one.
  let contacts = first.map((contact) =>
    isAnswering(contact) && !contact.status.leaderId
      ? { ...contact, status: { ...contact.status, leaderless: true } }
      : contact,
  );
  while (!isSettled(contacts) && performance.now() < end) {
    await sleep(POLL_MS);
    contacts = await Promise.all(contacts.map(askAgain));
  }
  return contacts;
}
