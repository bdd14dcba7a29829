import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { accepted, route } from '@/app/_server/route';
import { NewDismissal } from '@/app/_server/schemas';

export const POST = route<{ name: string }>(async (request, { name }, user) => {
  const { finding } = await readJson(request, NewDismissal);
  const { title } = accepted(
    await engine().monitoring.dismiss(name, finding),
    `finding "${finding}" in a cluster named "${name}"`,
  );
  return recorded(new Response(null, { status: 204 }), user, 'finding-dismissed', `In ${name}: ${title}`);
});
