import { NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { quoteValue } from '@/lib/topology/quote';
import { originOf } from '@/lib/evidence/known';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, unique, type NonEmpty } from '@/lib/util/collections';
import { who, list } from '@/lib/util/words';
import { sawJoin, stalledAt, type Stalled } from '@/lib/topology/joins/attempts';
import { joinWithNewCommand } from '@/lib/fixes/joins';
import { isUsable, unsignedJoins, type Unsigned } from '@/lib/topology/joins/tokens';

const VERDICTS = {
  'not listed': "has expired, or is not this cluster's",
  expired: 'has expired',
  'not for signing': 'lacks the usage "signing"',
};

function stateOf({ token }: Unsigned): keyof typeof VERDICTS {
  if (!token) return 'not listed';
  return token.expired ? 'expired' : 'not for signing';
}

const failed = (joins: NonEmpty<Stalled>, why: string, effect: string): Problem => ({
  severity: 'error',
  nodes: joins,
  title: `${who(joins, 'host')} cannot join: ${why}`,
  effect,
  evidence: joins.flatMap(({ quotes }) => quotes),
  fix: joinWithNewCommand(joins[0].name),
});

function describeUnsigned(joins: NonEmpty<Unsigned>, { facts }: Topology): Problem {
  const state = stateOf(joins[0]);
  const cluster = facts.one('cluster');
  // Other tokens' signatures show that the signer works.
  const signatures = cluster?.signedTokens?.length ? originOf(cluster, 'signedTokens') : undefined;
  const listing = joins[0].token?.origin ?? facts.wholeListing('bootstrapToken') ?? signatures;
  const ids = list(unique(joins.map(({ event }) => event.subject ?? '')));
  const problem = failed(
    joins,
    `the token ${ids} ${VERDICTS[state]}`,
    'kubeadm join waits five minutes for a signature that will not come, and then fails.',
  );
  if (listing)
    return {
      ...problem,
      evidence: [...problem.evidence, quoteValue(listing, 'Bootstrap tokens', ids, state)],
    };
  return {
    ...problem,
    settle: { text: 'On a master, see whether the token is listed.', command: 'sudo kubeadm token list' },
  };
}

const MISTYPED = [
  {
    type: 'join-token-wrong',
    why: "the token's secret half is wrong",
    effect:
      "The cluster knows the token's id, but its signature does not fit the 16 characters after the dot. They were probably miscopied.",
  },
  {
    type: 'join-token-malformed',
    why: 'what was given as the token is not one',
    effect:
      'A token is 6 lower-case letters or digits, a dot, and 16 more. kubeadm stops before it contacts the cluster.',
  },
] as const;

export const bootstrapTokenExpired: Check = {
  id: 'bootstrap-token-expired',
  family: 'joining',
  title: 'Join token expired or wrong',
  explanation:
    "A joining host trusts the cluster once it finds its token's signature in the cluster-info ConfigMap. A token lasts 24 hours by default, and its signature goes with it. kubeadm then retries in silence for five minutes. A mistyped token, or one from another cluster, looks the same.",
  proof:
    'A join finds no signature for its token, and the token is not listed or has expired; or kubeadm finds the token malformed, or its secret wrong.',
  quietOn: ['A join that went on to complete', 'A token that is listed and valid, which has its own check'],
  remedy: 'Make a new token.',
  breaks: ['preflight', 'join-token', 'registration'],
  run(topology) {
    if (!topology.machines.all.some(sawJoin)) return NOT_APPLICABLE;
    const unsigned = unsignedJoins(topology).filter(({ token }) => !token || !isUsable(token));
    return [
      ...[...groupBy(unsigned, stateOf).values()].map((joins) => describeUnsigned(joins, topology)),
      ...MISTYPED.flatMap(({ type, why, effect }) => {
        const joins = stalledAt(topology, type);
        return isNonEmpty(joins) ? failed(joins, why, effect) : [];
      }),
    ];
  },
};
