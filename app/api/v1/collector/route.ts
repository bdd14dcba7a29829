import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { hostRoute, notFound, plainText } from '@/app/_server/route';
import { CollectorQuery } from '@/app/_server/schemas';

export const GET = hostRoute(async (request, _params, token) => {
  const cluster = token?.cluster ?? readQuery(request, CollectorQuery).cluster;
  const script = await engine().agents.script(cluster);
  if (script === null) throw notFound(`cluster named "${cluster}"`);
  return plainText(script);
});
