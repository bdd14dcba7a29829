import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { quoteEvent, quoteValue } from '@/lib/checks/quote';
import { isNonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { sawJoin, unsignedJoins } from './tokens';

export const bootstrapSignerNotRunning: Check = {
  id: 'bootstrap-signer-not-running',
  family: 'joining',
  title: 'Join token not signed',
  explanation:
    "The controller manager's bootstrapsigner signs cluster-info with every valid token. When it does not run, a good token gives the same error as an expired one, and making a new token does not help.",
  proof: 'A join finds no signature for a token that is listed and has not expired.',
  quietOn: ["A token's first seconds, in a join that went on to complete"],
  remedy: 'Repair the controller manager.',
  run(topology) {
    if (!sawJoin(topology)) return NOT_APPLICABLE;
    const joins = unsignedJoins(topology).flatMap(({ token, ...join }) =>
      token && !token.expired ? { ...join, token } : [],
    );
    if (!isNonEmpty(joins)) return [];
    const [{ token }] = joins;
    const signatures = {
      text: `cluster-info has a key jws-kubeconfig-${token.id}.`,
      command: 'kubectl -n kube-public describe configmap cluster-info',
    };
    return [
      {
        severity: 'error',
        nodes: joins,
        title: `${who(joins, 'host')} cannot join: the token ${token.id} is valid, but the cluster has not signed it`,
        effect: 'Every join with a token fails, however new the token.',
        evidence: [
          ...joins.map(({ event }) => quoteEvent(event)),
          quoteValue(token.origin, 'Bootstrap tokens', token.id, 'listed'),
        ],
        fix: {
          steps: [
            {
              text: 'Check that the controller manager runs, and that its --controllers flag includes bootstrapsigner.',
              command: 'kubectl -n kube-system describe pods -l component=kube-controller-manager',
            },
            { text: 'Check that the token has the usage "signing".', command: 'sudo kubeadm token list' },
          ],
          confirm: signatures,
        },
      },
    ];
  },
};
