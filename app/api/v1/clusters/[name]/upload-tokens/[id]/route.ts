import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { deleted, route } from '@/app/_server/route';

export const DELETE = route<{ name: string; id: string }>(async (_request, { name, id }, user) =>
  recorded(
    deleted(await engine().revokeUploadToken(name, id), `upload token "${id}" for a cluster named "${name}"`),
    user,
    'upload-token-revoked',
    `Token ${id} for ${name}`,
  ),
);
