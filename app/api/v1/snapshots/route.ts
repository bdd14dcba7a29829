import { readBody, readForm } from '@/app/_server/body';
import { engine } from '@/app/_server/engine';
import { json, Refusal, route } from '@/app/_server/route';
import type { UploadedFile } from '@/lib/server/upload';

const UPLOAD_LIMIT = 64 * 1024 ** 2;

async function toFile(name: string, content: Blob | string): Promise<UploadedFile> {
  return { name, bytes: new Uint8Array(await new Blob([content]).arrayBuffer()) };
}

/** Any body but a multipart one is a single text, whatever it claims to be: curl calls everything a form. */
async function filesIn(request: Request): Promise<UploadedFile[]> {
  if (!/^multipart\//i.test(request.headers.get('content-type') ?? '')) {
    return [await toFile('pasted text', await readBody(request, UPLOAD_LIMIT))];
  }
  const parts = [...(await readForm(request, UPLOAD_LIMIT))];
  return Promise.all(
    parts.map(([field, part]) => toFile(typeof part === 'string' ? field : part.name, part)),
  );
}

export const POST = route(async (request) => {
  const added = await engine().addSnapshot(await filesIn(request));
  if ('unusable' in added) throw new Refusal(422, 'nothing-usable', added.unusable);
  return json({ id: added.id }, 201);
});
