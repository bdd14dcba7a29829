import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import stripAnsi from 'strip-ansi';

/** UTF-8, or what a byte order mark says: Windows PowerShell redirects output as UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);

/** What a terminal showed: without colours, and with the plain spaces and line ends that web pages and Windows replace. */
export const plainText = (text: string): string =>
  stripAnsi(text)
    .replace(/\r+\n?/g, '\n')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '');
