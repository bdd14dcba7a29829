import { readBody } from '@/app/_server/body';
import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';

const IMPORT_LIMIT = 128 * 2 ** 20;

export const POST = route(async (request) => {
  const bytes = new Uint8Array(await (await readBody(request, IMPORT_LIMIT)).arrayBuffer());
  return found(await engine().snapshots.import(bytes), 'snapshot', 201);
});
