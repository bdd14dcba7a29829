import { Refusal } from './route';
import { PAST_UPLOAD_LIMIT, UPLOAD_LIMIT } from '@/lib/parse/upload-rules';
import { formatBytes } from '@/lib/util/words';

/** Refuses a body over the limit before reading it, or as soon as it passes the limit if it states no length. */
export async function readBody(request: Request, limit: number): Promise<Blob> {
  const tooLarge = new Refusal(
    413,
    'too-large',
    `The request is larger than the limit of ${formatBytes(limit)}.${limit === UPLOAD_LIMIT ? ` ${PAST_UPLOAD_LIMIT}` : ''}`,
  );
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) throw tooLarge;
      controller.enqueue(chunk);
    },
  });
  return new Response(request.body?.pipeThrough(counter, { preventCancel: true })).blob();
}

export async function readForm(request: Request, limit: number): Promise<FormData> {
  const headers = { 'Content-Type': request.headers.get('content-type') ?? '' };
  const body = new Response(await readBody(request, limit), { headers });
  return body.formData().catch(() => {
    throw new Refusal(400, 'malformed-form', 'The body is not a well-formed multipart or URL-encoded form.');
  });
}
