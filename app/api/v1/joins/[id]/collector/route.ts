import { engine } from '@/app/_server/engine';
import { found, plainText, route } from '@/app/_server/route';

export const GET = route<{ id: string }>(async (_request, { id }) => {
  const script = await engine().joins.collectorScript(id);
  return typeof script === 'string' ? plainText(script) : found(script, 'such join');
});
