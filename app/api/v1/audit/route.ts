import { engine } from '@/app/_server/engine';
import { readQuery } from '@/app/_server/input';
import { json, route } from '@/app/_server/route';
import { AuditQuery } from '@/app/_server/schemas';

export const GET = route(async (request) =>
  json(await engine().audit.page(readQuery(request, AuditQuery).before)),
);
