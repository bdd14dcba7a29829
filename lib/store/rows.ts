import { createHash, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

/** Raise it when stored evidence or reports can no longer be read as today's types. */
export const STORED_FORMAT = 1;

export const newId = (): string => randomBytes(16).toString('hex');

export const toBlob = async (value: unknown) => new Uint8Array(await promisify(gzip)(JSON.stringify(value)));

export const fromBlob = async <T>(blob: Uint8Array) => JSON.parse(String(await promisify(gunzip)(blob))) as T;

export function fromBlobOfFormat<T>(format: number, blob: Uint8Array): Promise<T> {
  if (format === STORED_FORMAT) return fromBlob<T>(blob);
  throw new Error(`This snapshot has format ${format}, and this version reads ${STORED_FORMAT}.`);
}

export const newSecret = (): string => randomBytes(24).toString('hex');

export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

/** Selects the tokens or links that have not expired. */
export const inForce = () => ({ expiresAt: { gt: new Date() } });
