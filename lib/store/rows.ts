import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

/** Raise it when stored evidence or reports can no longer be read as today's types. */
export const STORED_FORMAT = 1;

export const newId = (): string => randomBytes(16).toString('hex');

export const pack = async (value: unknown) => new Uint8Array(await promisify(gzip)(JSON.stringify(value)));

export const unpack = async <T>(blob: Uint8Array) => JSON.parse(String(await promisify(gunzip)(blob))) as T;
