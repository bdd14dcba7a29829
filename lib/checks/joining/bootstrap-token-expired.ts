import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { quoteEvent, quoteValue } from '@/lib/checks/quote';
import { isNonEmpty, unique } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { sawJoin, unsignedJoins } from './tokens';

export const bootstrapTokenExpired: Check = {
  id: 'bootstrap-token-expired',
  family: 'joining',
  title: 'Join token expired',
  explanation:
    "A joining host trusts the cluster once it finds its token's signature in the cluster-info ConfigMap. A token lasts 24 hours by default, and its signature goes with it. kubeadm then retries in silence for five minutes. A mistyped token, or one from another cluster, looks the same.",
  proof: 'A join finds no signature for its token, and the token is not listed or has expired.',
  quietOn: ['A join that went on to complete', 'A token that is listed and valid, which has its own check'],
  remedy: 'Make a new token.',
  run(topology) {
    if (!sawJoin(topology)) return NOT_APPLICABLE;
    const joins = unsignedJoins(topology).filter(({ token }) => !token || token.expired);
    if (!isNonEmpty(joins)) return [];
    const listing = joins[0].token?.origin ?? topology.facts.wholeListing('bootstrapToken');
    const ids = list(unique(joins.map(({ event }) => event.subject ?? '')));
    return [
      {
        severity: 'error',
        nodes: joins,
        title: `${who(joins, 'host')} cannot join: the token ${ids} has expired, or is not this cluster's`,
        effect: 'kubeadm join waits five minutes for a signature that will not come, and then fails.',
        settle: listing
          ? undefined
          : { text: 'On a master, see whether the token is listed.', command: 'sudo kubeadm token list' },
        evidence: [
          ...joins.map(({ event }) => quoteEvent(event)),
          ...(listing
            ? [quoteValue(listing, 'Bootstrap tokens', ids, joins[0].token ? 'expired' : 'not listed')]
            : []),
        ],
        fix: {
          steps: [
            {
              text: 'On a master, make a new token and print its join command.',
              command: 'sudo kubeadm token create --print-join-command',
            },
            {
              text: 'Run that command with sudo. The failed try changed nothing, so no reset is needed.',
              on: joins[0].name,
            },
          ],
          confirm: { text: 'The host is listed.', command: 'kubectl get nodes' },
        },
      },
    ];
  },
};
