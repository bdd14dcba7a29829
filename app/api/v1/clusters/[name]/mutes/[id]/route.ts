import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { deleted, route } from '@/app/_server/route';

export const DELETE = route<{ name: string; id: string }>(async (_request, { name, id }, user) =>
  recorded(
    deleted(await engine().mutes.remove(name, id), `mute "${id}" in a cluster named "${name}"`),
    user,
    'mute-removed',
    `Mute ${id} in ${name}`,
  ),
);
