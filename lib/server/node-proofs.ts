import { z } from 'zod';
import type { UploadToken } from './api-types';
import { ClusterKeys, NoKeys } from './cluster-keys';
import type { ClusterMonitor } from './cluster-monitor';
import { causeOf, type Refused } from './errors';
import { noteDeed } from './token-audit';
import { PROOF_AUDIENCE } from '@/lib/agent/settings';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Store } from '@/lib/store/store';
import { memoise } from '@/lib/util/memoise';

const Named = z.object({ name: z.string() });

/** Kubernetes names the node from 1.30 on, and before that only the pod. */
const Claims = z.object({
  sub: z.string(),
  iat: z.number(),
  'kubernetes.io': z.object({ namespace: z.string(), pod: Named.optional(), node: Named.optional() }),
});
type Claims = z.infer<typeof Claims>;

/** One master may date the pod, and another its token. */
const CLOCKS_DIFFER_MS = 10_000;

const podsIn = memoise(
  (live: Evidence) =>
    new Map(new FactIndex(live).all('pod').map((pod) => [`${pod.namespace}/${pod.name}`, pod])),
);

async function nodeOf({ iat, 'kubernetes.io': bound }: Claims, monitor: ClusterMonitor) {
  if (bound.node) return bound.node.name;
  const live = await monitor.live();
  const pod = live ? podsIn(live).get(`${bound.namespace}/${bound.pod?.name}`) : undefined;
  // A token from before the pod was made is that of an earlier pod with its name.
  return Date.parse(pod?.createdAt ?? '') <= iat * 1000 + CLOCKS_DIFFER_MS ? pod?.node : undefined;
}

const unproven = (message: string): Refused => ({ refused: 'node-unproven', message });

const NO_PROOF = unproven(
  'This agent does not prove which node it runs on. Apply the new manifest: run "plumbline agent-manifest" again, or upgrade the chart.',
);

/** Tells which Node an agent runs on, from the token that its kubelet was given for its pod. */
export class NodeProofs {
  readonly #keys = new Map<string, ClusterKeys>();

  constructor(private readonly store: Store) {}

  async provenNode(
    monitor: ClusterMonitor,
    token: UploadToken,
    proof: string | undefined,
  ): Promise<{ node: string } | Refused> {
    if (!proof) return NO_PROOF;
    let claims;
    try {
      claims = Claims.parse(await (await this.#keysOf(monitor)).verify(proof, PROOF_AUDIENCE));
    } catch (error) {
      return error instanceof NoKeys
        ? { refused: 'no-keys', message: `The cluster's keys could not be read. ${error.message}` }
        : unproven(
            `The pod's token is not one that ${token.cluster} issued for an agent: ${causeOf(error)}.`,
          );
    }
    const node = await nodeOf(claims, monitor);
    if (!node)
      return unproven(`The pod's token names no node, nor a pod in the last read of ${token.cluster}.`);
    return (await this.#whyNotItsAccount(token, claims.sub)) ?? { node };
  }

  /** Whoever may run a pod on a node can get a token that names it. So only the agents' own account counts. */
  async #whyNotItsAccount(token: UploadToken, given: string): Promise<Refused | undefined> {
    const { account, isNew } = await this.store.tokens.tieToAccount(token.id, given);
    if (isNew) await noteDeed(this.store, token, 'agents-started', `As ${account} in ${token.cluster}`);
    if (account === given) return undefined;
    return unproven(`This agent token is in use by ${account}. Make another for the agents of ${given}.`);
  }

  async #keysOf(monitor: ClusterMonitor): Promise<ClusterKeys> {
    const address = await monitor.address();
    const id = `${monitor.target.name} ${address}`;
    const keys = this.#keys.get(id) ?? new ClusterKeys(monitor, address, this.store.tokens);
    this.#keys.set(id, keys);
    return keys;
  }
}
