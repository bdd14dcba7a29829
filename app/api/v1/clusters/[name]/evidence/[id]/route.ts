import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { deleted, route } from '@/app/_server/route';

export const DELETE = route<{ name: string; id: string }>(async (_request, { name, id }, user) =>
  recorded(
    deleted(await engine().removeEvidence(name, id), `evidence "${id}" in a cluster named "${name}"`),
    user,
    'evidence-removed',
    `Evidence ${id} in ${name}`,
  ),
);
