import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { deleted, route } from '@/app/_server/route';
import { NewHostName } from '@/app/_server/schemas';

export const POST = route<{ name: string }>(async (request, { name }, user) => {
  const naming = await readJson(request, NewHostName);
  return recorded(
    deleted(await engine().nameHost(name, naming), `cluster named "${name}"`),
    user,
    'host-named',
    `${naming.machine} as ${naming.name} in ${name}`,
  );
});
