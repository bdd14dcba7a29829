import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { asAsked, deleted, found, route } from '@/app/_server/route';
import { SnapshotNotes } from '@/app/_server/schemas';

export const GET = route<{ id: string }>(async (request, { id }) =>
  found(asAsked(request, await engine().snapshots.read(id)), `snapshot "${id}"`),
);

export const PATCH = route<{ id: string }>(async (request, { id }) =>
  found(await engine().snapshots.annotate(id, await readJson(request, SnapshotNotes)), `snapshot "${id}"`),
);

export const DELETE = route<{ id: string }>(async (_request, { id }, user) =>
  recorded(
    deleted(await engine().history.remove(id), `snapshot "${id}"`),
    user,
    'snapshot-deleted',
    `Snapshot ${id}`,
  ),
);
