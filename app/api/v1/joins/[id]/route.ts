import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { deleted, found, route } from '@/app/_server/route';
import { JoinChanges } from '@/app/_server/schemas';

export const GET = route<{ id: string }>(async (_request, { id }) =>
  found(await engine().joins.read(id), 'such join'),
);

export const PATCH = route<{ id: string }>(async (request, { id }) =>
  found(await engine().joins.change(id, await readJson(request, JoinChanges)), 'such join'),
);

export const DELETE = route<{ id: string }>(async (_request, { id }, user) =>
  recorded(deleted(await engine().joins.cancel(id), 'such join'), user, 'join-cancelled', `Join ${id}`),
);
