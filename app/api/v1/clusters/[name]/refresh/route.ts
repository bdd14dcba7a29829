import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';

export const POST = route<{ name: string }>(async (_request, { name }) =>
  found(await engine().refresh(name), `cluster named "${name}"`),
);
