import { z } from 'zod';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { found, route } from '@/app/_server/route';
import { tokenTtl } from '@/lib/join/newcomer';

const Lifetime = z.strictObject({ ttlSeconds: tokenTtl.optional() });

export const POST = route<{ id: string }>(async (request, { id }) => {
  const { ttlSeconds } = await readJson(request, Lifetime);
  return found(await engine().joins.issue(id, ttlSeconds), 'such join', 201);
});
