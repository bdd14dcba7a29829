import { engine } from '@/app/_server/engine';
import { asAsked, found, route } from '@/app/_server/route';

export const GET = route<{ name: string }>(async (request, { name }) =>
  found(asAsked(request, await engine().report(name)), `cluster named "${name}"`),
);
