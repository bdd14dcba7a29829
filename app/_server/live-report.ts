import { engine } from './engine';
import { notFound, wantsPacked } from './route';
import { serverHandle } from '@/lib/server/handle';

const unzipped = (body: BlobPart) => new Blob([body]).stream().pipeThrough(new DecompressionStream('gzip'));

/** Next drops a route's Content-Encoding, so the pages get the gzip file itself, and programs what is in it. */
export async function liveReport(request: Request, cluster: string): Promise<Response> {
  const isPacked = wantsPacked(request);
  const report = await (isPacked ? serverHandle().reports.of(cluster) : engine().feed.plain(cluster));
  if (!report) throw notFound(`cluster named "${cluster}"`);
  const { version, body } = report;
  const headers = new Headers({ ETag: `W/"${version}"`, 'Cache-Control': 'no-store' });
  if (request.headers.get('If-None-Match')?.includes(version))
    return new Response(null, { status: 304, headers });
  headers.set('Content-Type', isPacked ? 'application/gzip' : 'application/json');
  return new Response(isPacked ? body : unzipped(body), { headers });
}
