import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { found, route } from '@/app/_server/route';
import { NewHostName } from '@/app/_server/schemas';

export const POST = route<{ id: string }>(async (request, { id }) =>
  found(await engine().snapshots.nameHost(id, await readJson(request, NewHostName)), `snapshot "${id}"`, 201),
);
