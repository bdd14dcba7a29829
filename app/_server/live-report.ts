import { engine } from './engine';
import { notFound, wantsPacked } from './route';
import { serverHandle } from '@/lib/server/handle';

const unzipped = (body: BlobPart) => new Blob([body]).stream().pipeThrough(new DecompressionStream('gzip'));

export async function liveReport(request: Request, cluster: string): Promise<Response> {
  const report = await (wantsPacked(request)
    ? serverHandle().reports.of(cluster)
    : engine().feed.plain(cluster));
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
