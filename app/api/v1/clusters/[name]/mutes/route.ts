import { z } from 'zod';
import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { accepted, found, json, route } from '@/app/_server/route';

const NEEDS_REASON = 'Say why it is muted';

const End = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'Give a date, or a time such as 2030-01-31T12:00:00Z',
  )
  .transform((time) => new Date(time).toISOString())
  .refine((time) => Date.parse(time) > Date.now(), 'That time has passed');

const NewMute = z.strictObject({
  check: z.string(),
  node: z.string().trim().min(1).max(253).nullable().default(null),
  reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON).max(500),
  until: End.nullable().default(null),
});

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
