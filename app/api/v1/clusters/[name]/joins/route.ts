import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { found, route } from '@/app/_server/route';
import { NewJoin } from '@/lib/join/newcomer';

export const GET = route<{ name: string }>(async (_request, { name }) =>
  found(await engine().joins.list(name), `cluster named "${name}"`),
);

export const POST = route<{ name: string }>(async (request, { name }) =>
  found(await engine().joins.create(name, await readJson(request, NewJoin)), `cluster named "${name}"`, 201),
);
