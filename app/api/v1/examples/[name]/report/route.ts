import { engine } from '@/app/_server/engine';
import { found, route } from '@/app/_server/route';

export const GET = route<{ name: string }>(async (_request, { name }) =>
  found(await engine().exampleReport(name), `example named "${name}"`),
);
