import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { found, route } from '@/app/_server/route';
import { HistoryQuery } from '@/app/_server/schemas';

export const GET = route<{ name: string }>(async (request, { name }) => {
  const { before } = readQuery(request, HistoryQuery);
  const cluster = `cluster named "${name}"`;
  return found(
    await engine().history.page(name, before),
    before ? `snapshot "${before}" of a ${cluster}` : cluster,
  );
});
