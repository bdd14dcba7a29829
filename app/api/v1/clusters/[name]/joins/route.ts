import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { accepted, found, json, route } from '@/app/_server/route';
import { NewJoin } from '@/lib/join/newcomer';

export const GET = route<{ name: string }>(async (_request, { name }) =>
  found(await engine().joins.list(name), `cluster named "${name}"`),
);

export const POST = route<{ name: string }>(async (request, { name }, user) => {
  const asked = await readJson(request, NewJoin);
  const join = accepted(await engine().joins.create(name, asked), `cluster named "${name}"`);
  const subject = `Join ${join.id} of ${asked.name} to ${name}`;
  return join.command === null
    ? json(join, 201)
    : recorded(json(join, 201), user, 'join-command-issued', subject);
});
