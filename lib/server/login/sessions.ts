import { createHmac } from 'node:crypto';
import { jwtVerify, SignJWT } from 'jose';
import { z } from 'zod';
import type { Revocations } from '@/lib/store/revocations';
import { newId } from '@/lib/store/rows';

const Claims = z.object({ jti: z.string(), exp: z.number(), value: z.unknown() });

/** Signs the values of cookies. One that was sealed for one purpose serves no other. */
export class Sessions {
  readonly #key: Buffer;

  /** A new login token ends every session. So does a new list of ended ones, which could otherwise come back. */
  constructor(
    token: string,
    private readonly ended: Revocations,
  ) {
    this.#key = createHmac('sha256', token).update(ended.id).digest();
  }

  seal(purpose: string, value: object, seconds: number): Promise<string> {
    return new SignJWT({ value })
      .setProtectedHeader({ alg: 'HS256' })
      .setAudience(purpose)
      .setJti(newId())
      .setExpirationTime(`${seconds}s`)
      .sign(this.#key);
  }

  async unseal(purpose: string, cookie: string): Promise<unknown> {
    return (await this.#claimsOf(purpose, cookie))?.value;
  }

  async end(purpose: string, cookie: string): Promise<void> {
    const claims = await this.#claimsOf(purpose, cookie);
    if (claims) this.ended.add(claims.jti, new Date(claims.exp * 1000));
  }

  async #claimsOf(audience: string, cookie: string) {
    const verified = await jwtVerify(cookie, this.#key, { audience, algorithms: ['HS256'] }).catch(
      () => null,
    );
    const claims = Claims.safeParse(verified?.payload).data;
    return claims && !this.ended.has(claims.jti) ? claims : undefined;
  }
}
