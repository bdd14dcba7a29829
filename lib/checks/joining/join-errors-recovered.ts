import { machineCheck } from '@/lib/checks/machine-check';
import { quoteEvent } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { eventsOn } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import { who } from '@/lib/util/words';
import { runOn, sawJoin } from '@/lib/topology/joins/attempts';

function whyItAppeared({ type, subject }: Known<'event'>): string {
  if (type === 'join-token-unsigned') {
    return 'The cluster signs a new token a little after it is made. Until then a join calls the token invalid, and retries.';
  }
  return subject === 'learner'
    ? 'A new etcd member must catch up before it gets a vote. Until then etcd refuses, and kubeadm retries.'
    : 'The API server did not answer at first, and kubeadm retried.';
}

export const joinErrorsRecovered = machineCheck({
  id: 'join-errors-recovered',
  family: 'joining',
  title: 'Errors in a join that completed',
  explanation:
    'kubeadm join retries several steps, and prints each failed try as an error. When the join then completes, those lines need no action.',
  proof: 'A join printed errors, and then that it had completed.',
  quietOn: ['A join that failed'],
  remedy: 'Nothing.',
  look({ facts }) {
    const [done] = eventsOn(facts, 'join-completed');
    if (!done) return undefined;
    // An error above the last join command belongs to an earlier try.
    const run = runOn(facts, 'join');
    const error = eventsOn(facts, 'join-token-unsigned', 'join-retried').find(
      ({ origin }) => isLater(done.origin, origin) && !(run && isLater(run.origin, origin)),
    );
    return error && { quotes: [error, done].map(quoteEvent), kind: whyItAppeared(error) };
  },
  couldShow: sawJoin,
  needs: null,
  describe: (joins) => ({
    severity: 'info',
    title: `The errors in the join of ${who(joins, 'host')} were harmless: it completed`,
    effect: joins[0].kind,
    fix: { steps: [{ text: 'Nothing.' }] },
  }),
});
