import { z } from 'zod';
import { engine } from '@/app/_server/engine';
import { found, Refusal, route } from '@/app/_server/route';

const LONGEST_SECONDS = 7 * 86_400;
const Lifetime = z.coerce.number().int().min(1).max(LONGEST_SECONDS).default(3600);

export const GET = route<{ name: string }>(async (_request, { name }) => {
  const tokens = await engine().uploadTokens(name);
  return found(tokens && { tokens }, `cluster named "${name}"`);
});

export const POST = route<{ name: string }>(async (request, { name }) => {
  const seconds = Lifetime.safeParse(new URL(request.url).searchParams.get('seconds') ?? undefined);
  if (!seconds.success) {
    throw new Refusal(400, 'bad-lifetime', `Give "seconds" as a whole number from 1 to ${LONGEST_SECONDS}.`);
  }
  return found(await engine().createUploadToken(name, seconds.data), `cluster named "${name}"`, 201);
});
