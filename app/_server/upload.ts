import { readBody, readForm } from './body';
import { accepted, Refusal } from './route';
import {
  HOST_NAME,
  HOST_NAME_RULE,
  HOST_REPORT_LIMIT,
  PASTE_NAME,
  UPLOAD_LIMIT,
} from '@/lib/parse/upload-rules';
import { expandedWithin } from '@/lib/server/token-limits';
import type { Upload, UploadedFile } from '@/lib/server/upload';

async function toFile(name: string, content: Blob | string): Promise<UploadedFile> {
  return { name, bytes: new Uint8Array(await new Blob([content]).arrayBuffer()) };
}

function hostNamed(given: string | null): string | undefined {
  const host = given?.trim();
  if (host && !HOST_NAME.test(host)) throw new Refusal(400, 'bad-host', HOST_NAME_RULE);
  return host || undefined;
}

/** Any body but a multipart one is a single text, whatever it claims to be: curl calls everything a form. */
export async function readUpload(request: Request, limit = UPLOAD_LIMIT): Promise<Upload> {
  const host = hostNamed(new URL(request.url).searchParams.get('host'));
  if (!/^multipart\//i.test(request.headers.get('content-type') ?? '')) {
    return { host, files: [await toFile(PASTE_NAME, await readBody(request, limit))] };
  }
  const form = await readForm(request, limit);
  const hostField = form.get('host');
  if (typeof hostField === 'string') form.delete('host');
  const files = [...form].map(([field, part]) => toFile(typeof part === 'string' ? field : part.name, part));
  return {
    host: typeof hostField === 'string' ? hostNamed(hostField) : host,
    files: await Promise.all(files),
  };
}

/** What a host sends with a token. */
export const readHostReport = async (request: Request): Promise<Upload> =>
  accepted(expandedWithin(await readUpload(request, HOST_REPORT_LIMIT), HOST_REPORT_LIMIT), 'report');
