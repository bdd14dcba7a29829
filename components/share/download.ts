import { exportPath, type ExportFormat, type Subject } from './requests';
import { request } from '@/components/api/request';

/** Long enough for a browser to ask where the file should go. */
const KEEP_MS = 60_000;

export function saveFile(content: Blob, name: string): void {
  const url = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), KEEP_MS);
}

/** Fetched first, so that a refusal is shown with its cause instead of being saved as the file. */
export async function downloadExport(format: ExportFormat, subject: Subject): Promise<void> {
  const response = await request(exportPath(format, subject));
  const name = /filename="([^"]+)"/.exec(response.headers.get('Content-Disposition') ?? '')?.[1];
  saveFile(await response.blob(), name ?? 'plumbline');
}
