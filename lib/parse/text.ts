import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or what a byte order mark says: Windows PowerShell redirects output as UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);
