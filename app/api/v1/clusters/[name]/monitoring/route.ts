import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { deleted, route } from '@/app/_server/route';

export const DELETE = route<{ name: string }>(async (_request, { name }, user) => {
  const answer = deleted(await engine().monitoring.stop(name), `cluster named "${name}"`);
  return recorded(answer, user, 'monitoring-stopped', name);
});
