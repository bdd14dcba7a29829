import { readFile } from 'node:fs/promises';
import { SourceError } from './failure';

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'may not be read by this user',
  EPERM: 'may not be read by this user',
  EISDIR: 'is a folder',
};

/** `what` starts the sentence: "The kubeconfig /etc/admin.conf". */
export function fileError(what: string, error: unknown): SourceError {
  if (error instanceof SourceError) return error;
  const code = error instanceof Error && 'code' in error ? String(error.code) : 'unknown error';
  const message = `${what} ${REASONS[code] ?? `cannot be read (${code})`}.`;
  return new SourceError({ code: 'configuration', message });
}

/** A file that a setting names. `role` is what it is for: "kubeconfig", "client key". */
export const readNamedFile = (role: string, file: string): Promise<Buffer> =>
  readFile(file).catch((error: unknown) => {
    throw fileError(`The ${role} ${file}`, error);
  });
