import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** 64 hex digits that the same text always gets, and that tell nothing of it to someone without the key. */
export type Keyed = (text: string) => string;

export const keyedBy = (key: string): Keyed => {
  const secret = utf8ToBytes(key);
  return (text) => bytesToHex(hmac(sha256, secret, utf8ToBytes(text)));
};
