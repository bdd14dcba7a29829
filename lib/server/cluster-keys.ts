import { createLocalJWKSet, errors, jwtVerify, type JWTPayload } from 'jose';
import type { ClusterMonitor } from './cluster-monitor';
import { causeOf } from '@/lib/sources/kubernetes/connect';
import { readSigningKeys, SigningKeys } from '@/lib/sources/kubernetes/signing-keys';
import type { TokenStore } from '@/lib/store/token-store';

const KEPT_MS = 600_000;
/** Tokens of an unknown key make the cluster be asked, but no more often than this. */
const PAUSE_MS = 5000;

/** Only the expiry is judged: a master's clock that runs ahead is a fault to show, not a reason to refuse. */
const ANY_START = { clockTolerance: '100 years' };

export class NoKeys extends Error {}

/** Checks a cluster's service account tokens. Its keys are stored, so that goes on while its API is down. */
export class ClusterKeys {
  #keys?: ReturnType<typeof createLocalJWKSet>;
  #failure = '';
  #read?: { endedAt: number; done: Promise<void> };
  readonly #recalled: Promise<void>;

  constructor(
    private readonly monitor: ClusterMonitor,
    private readonly address: string,
    private readonly store: TokenStore,
  ) {
    this.#recalled = this.#recall().catch(() => {});
  }

  /** Throws NoKeys, or one of jose's errors. */
  async verify(token: string, audience: string): Promise<JWTPayload> {
    await this.#recalled;
    void this.#readIfOlder(KEPT_MS);
    const payload = await this.#verify(token, audience).catch(async (error: unknown) => {
      if (!(error instanceof NoKeys || error instanceof errors.JWKSNoMatchingKey)) throw error;
      await this.#readIfOlder(PAUSE_MS);
      return this.#verify(token, audience);
    });
    if (Number(payload.exp) * 1000 > Date.now()) return payload;
    throw new errors.JWTExpired('it has expired, and the kubelet has not renewed it', payload);
  }

  async #verify(token: string, audience: string): Promise<JWTPayload> {
    if (!this.#keys) throw new NoKeys(this.#failure);
    return (await jwtVerify(token, this.#keys, { audience, ...ANY_START })).payload;
  }

  async #recall(): Promise<void> {
    const stored = await this.store.signingKeys(this.address);
    if (stored) this.#keys = createLocalJWKSet(SigningKeys.parse(JSON.parse(stored)));
  }

  #readIfOlder(ageMs: number): Promise<void> {
    if (this.#read && Date.now() - this.#read.endedAt < ageMs) return this.#read.done;
    const done: Promise<void> = this.#readKeys()
      .catch((error: unknown) => void (this.#failure = causeOf(error)))
      .finally(() => (this.#read = { endedAt: Date.now(), done }));
    this.#read = { endedAt: Infinity, done };
    return done;
  }

  async #readKeys(): Promise<void> {
    const keys = await readSigningKeys(this.monitor.target);
    this.#keys = createLocalJWKSet(keys);
    await this.store.keepSigningKeys(this.address, JSON.stringify(keys));
  }
}
