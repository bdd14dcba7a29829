import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';

export const PUT = route<{ name: string }>(async (request, { name }) =>
  found(await engine().setInventory(name, await readUpload(request)), `cluster named "${name}"`, 201),
);
