import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';

export const POST = route<{ id: string }>(async (_request, { id }) =>
  found(await engine().joins.recheck(id), 'such join'),
);
