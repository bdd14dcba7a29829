import { createHash, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { upgrade, type Shape } from '@/lib/report/upgrade';

export const newId = (): string => randomBytes(16).toString('hex');

export const toBlob = async (value: unknown) => new Uint8Array(await promisify(gzip)(JSON.stringify(value)));

export const jsonIn = async (blob: Uint8Array): Promise<unknown> =>
  JSON.parse(String(await promisify(gunzip)(blob)));

export const fromBlob = async <T>(shape: Shape, format: number, blob: Uint8Array) =>
  upgrade<T>(shape, format, await jsonIn(blob));

export const newSecret = (): string => randomBytes(24).toString('hex');

export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** Selects the tokens or links that have not expired. */
export const inForce = () => ({ expiresAt: { gt: new Date() } });
