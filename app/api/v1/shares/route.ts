import { engine } from '@/app/_server/engine';
import { json, route } from '@/app/_server/route';
import { serverHandle } from '@/lib/server/handle';

export const GET = route(async () =>
  json({ shares: await engine().sharing.list(), publicUrl: serverHandle().site.publicUrl ?? null }),
);
