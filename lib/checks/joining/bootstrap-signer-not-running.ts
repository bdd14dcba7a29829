import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { READ_CONTROLLERS_LOG } from '@/lib/fixes/joins';
import { quoteValue, type Quote } from '@/lib/topology/quote';
import { originOf, type Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Topology } from '@/lib/topology/topology';
import { who } from '@/lib/util/words';
import { sawJoin, type Stalled } from '@/lib/topology/joins/attempts';
import { isUsable, unsignedOn } from '@/lib/topology/joins/tokens';

const STEPS: FixStep[] = [
  {
    text: 'The controller manager must be running, with bootstrapsigner in its --controllers flag: "*" alone leaves it out.',
    command: 'kubectl -n kube-system describe pods -l component=kube-controller-manager',
  },
  {
    text: 'If the flag lacks it, set --controllers=*,bootstrapsigner,tokencleaner in /etc/kubernetes/manifests/kube-controller-manager.yaml on each master. Otherwise read why it does no work.',
    command: READ_CONTROLLERS_LOG,
  },
  { text: 'Then join again, with the same token.' },
];

const TRY_A_JOIN = {
  text: 'A new token is signed within a minute. After that, run the join with it, and add its output.',
};

function quoteSignatures({ facts }: Topology): Quote[] {
  const cluster = facts.one('cluster');
  if (!cluster?.signedTokens) return [];
  const ids = cluster.signedTokens.join(', ') || 'none';
  return [quoteValue(originOf(cluster, 'signedTokens'), 'ConfigMap cluster-info', 'signatures', ids)];
}

function describe(token: Known<'bootstrapToken'>, joins: Stalled[], topology: Topology): Problem {
  const confirm = {
    text: `cluster-info has a key jws-kubeconfig-${token.id}.`,
    command: 'kubectl -n kube-public describe configmap cluster-info',
  };
  const lookAgain = {
    text: 'On a master, see that the token is still listed, and still unsigned a minute after it was made.',
    command: `sudo kubeadm token list; ${confirm.command}`,
  };
  const isProved = joins.length > 0 && (token.expired === false || quoteSignatures(topology).length > 0);
  return {
    severity: 'error',
    nodes: joins,
    affects: joins,
    title: `${joins.length > 0 ? `${who(joins, 'host')} cannot` : 'No host can'} join: the token ${token.id} is valid, but the cluster has not signed it`,
    effect: 'Every join with a token fails, however new the token.',
    settle: isProved ? undefined : joins.length > 0 ? lookAgain : TRY_A_JOIN,
    evidence: [
      ...joins.flatMap(({ quotes }) => quotes),
      quoteValue(token.origin, 'Bootstrap tokens', token.id, token.created ? 'just made' : 'listed'),
      ...quoteSignatures(topology),
    ],
    fix: { steps: STEPS, confirm },
  };
}

export const bootstrapSignerNotRunning: Check = {
  id: 'bootstrap-signer-not-running',
  family: 'joining',
  title: 'Join token not signed',
  explanation:
    "The controller manager's bootstrapsigner signs cluster-info with every valid token. When it does not run, a good token gives the same error as an expired one, and making a new token does not help.",
  proof:
    'A token is listed or was just made, and a join finds no signature for it, or cluster-info has no signatures at all.',
  quietOn: ["A token's first seconds", 'A join that went on to complete'],
  remedy: 'Repair the controller manager.',
  breaks: ['join-token'],
  explainedBy: ['control-plane-component-down', 'control-plane-certs-expired'],
  run(topology) {
    const { facts, machines } = topology;
    const signedTokens = facts.one('cluster')?.signedTokens;
    if (!machines.all.some(sawJoin) && !signedTokens) return NOT_APPLICABLE;
    const joins = machines.all
      .flatMap((machine) => unsignedOn(machine, topology) ?? [])
      .filter(({ token }) => token && isUsable(token));
    const signsNothing =
      signedTokens?.length === 0 && !facts.all('event').some(({ type }) => type === 'join-completed');
    const waiting = signsNothing
      ? facts
          .all('bootstrapToken')
          .find((token) => token.expired === false && isUsable(token) && !token.created)
      : undefined;
    const token = joins[0]?.token ?? waiting;
    return token ? [describe(token, joins, topology)] : [];
  },
};
