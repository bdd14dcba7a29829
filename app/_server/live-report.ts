import { notFound } from './route';
import type { EncodedReport } from '@/lib/server/report-feed';

const unzipped = (body: BlobPart) => new Blob([body]).stream().pipeThrough(new DecompressionStream('gzip'));

export function liveReport(request: Request, cluster: string, report: EncodedReport | null): Response {
  if (!report) throw notFound(`cluster named "${cluster}"`);
  const { version, body } = report;
  const headers = new Headers({
    ETag: `W/"${version}"`,
    'Cache-Control': 'no-store',
    Vary: 'Accept-Encoding',
  });
  if (request.headers.get('If-None-Match')?.includes(version))
    return new Response(null, { status: 304, headers });
  headers.set('Content-Type', 'application/json');
  const takesGzip = /\bgzip\b(?!;\s*q=0(?![.\d]*[1-9]))/.test(request.headers.get('Accept-Encoding') ?? '');
  if (takesGzip) headers.set('Content-Encoding', 'gzip');
  return new Response(takesGzip ? body : unzipped(body), { headers });
}
