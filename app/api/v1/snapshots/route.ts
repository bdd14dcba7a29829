import { engine } from '@/app/_server/engine';
import { found, json, route } from '@/app/_server/route';
import { readUpload } from '@/app/_server/upload';

export const GET = route(async () => json({ snapshots: await engine().snapshots.diagnoses() }));

export const POST = route(async (request) =>
  found(await engine().snapshots.add(await readUpload(request)), 'snapshot', 201),
);
