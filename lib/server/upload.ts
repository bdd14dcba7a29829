import type { Preview } from './api-types';
import type { Refused } from './errors';
import type { Evidence } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { isHostKind } from '@/lib/evidence/facts';
import { parseFiles } from '@/lib/parse/files';

export interface UploadedFile {
  name: string;
  bytes: Uint8Array;
}

export interface Upload {
  files: UploadedFile[];
  /** Owns whatever names no host itself. */
  host?: string;
}

export const parseUpload = ({ files, host }: Upload): Promise<Evidence> => parseFiles(files, host);

export const problemsIn = ({ sources }: Evidence): string[] =>
  sources.flatMap(({ problems }) =>
    problems.map(({ message, hint }) => (hint ? `${message} ${hint}` : message)),
  );

/** Undefined when the evidence holds something to judge. */
export function whyUnusable(evidence: Evidence): Refused | undefined {
  if (evidence.observations.length > 0) return undefined;
  return {
    refused: 'nothing-usable',
    message: ['Nothing usable was sent.', ...problemsIn(evidence)].join(' '),
  };
}

export function previewOf(evidence: Evidence): Preview {
  const listed = new FactIndex(evidence).all('expectedHost').filter(({ recap }) => !recap);
  return {
    sources: evidence.sources,
    unusable: whyUnusable(evidence)?.message ?? null,
    needsHost: evidence.observations.some(({ kind, origin }) => isHostKind(kind) && !origin.host),
    expectedHosts: listed.map(({ name }) => name),
  };
}
