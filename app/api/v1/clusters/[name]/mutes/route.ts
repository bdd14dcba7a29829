import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { accepted, found, json, route } from '@/app/_server/route';
import { NewMute } from '@/app/_server/schemas';

export const GET = route<{ name: string }>(async (_request, { name }) => {
  const mutes = await engine().mutes.list(name);
  return found(mutes && { mutes }, `cluster named "${name}"`);
});

export const POST = route<{ name: string }>(async (request, { name }, user) => {
  const mute = accepted(
    await engine().mutes.add(name, await readJson(request, NewMute)),
    `cluster named "${name}"`,
  );
  const subject = `Mute ${mute.id} in ${name}, of ${mute.check} on ${mute.node ?? 'every node'}: ${mute.reason}`;
  return recorded(json(mute, 201), user, 'mute-created', subject);
});
