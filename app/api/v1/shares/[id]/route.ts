import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { deleted, route } from '@/app/_server/route';

export const DELETE = route<{ id: string }>(async (_request, { id }, user) =>
  recorded(deleted(await engine().sharing.revoke(id), `share "${id}"`), user, 'share-revoked', `Link ${id}`),
);
