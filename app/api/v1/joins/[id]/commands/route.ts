import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { accepted, json, route } from '@/app/_server/route';
import { NewCommand } from '@/app/_server/schemas';

export const POST = route<{ id: string }>(async (request, { id }, user) => {
  const { ttlSeconds } = await readJson(request, NewCommand);
  const issued = accepted(await engine().joins.issue(id, ttlSeconds), 'such join');
  const join = await engine().joins.read(id);
  return recorded(
    json(issued, 201),
    user,
    'join-command-issued',
    `Join ${id} of ${join?.name} to ${join?.cluster}`,
  );
});
