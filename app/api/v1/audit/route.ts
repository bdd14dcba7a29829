import { z } from 'zod';
import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { json, route } from '@/app/_server/route';

const Query = z.object({ before: z.coerce.number().int().positive().optional() });

export const GET = route(async (request) =>
  json(await engine().audit.page(readQuery(request, Query).before)),
);
