import { engine } from '@/app/_server/engine';
import { json, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';

export const POST = route(async (request) => json(await engine().preview(await readUpload(request))), {
  changesNothing: true,
});
