import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';

export const POST = route<{ id: string }>(async (request, { id }) =>
  found(await engine().snapshots.add(await readUpload(request), id), `snapshot "${id}"`, 201),
);
