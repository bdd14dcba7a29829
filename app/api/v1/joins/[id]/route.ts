import { z } from 'zod';
import { recorded } from '@/app/_server/audit';
import { engine } from '@/app/_server/engine';
import { readJson } from '@/app/_server/input';
import { deleted, found, route } from '@/app/_server/route';
import { NewJoin } from '@/lib/join/newcomer';
import { JOIN_STEPS, REPLACEMENT_STEPS } from '@/lib/join/types';

const { name, address, role, method } = NewJoin.shape;

const Changes = z
  .strictObject({
    step: z.enum(JOIN_STEPS),
    hostSkipped: z.boolean(),
    ran: z.literal(true),
    confirm: z.enum(REPLACEMENT_STEPS),
    name,
    address,
    role,
    method,
  })
  .partial();

export const GET = route<{ id: string }>(async (_request, { id }) =>
  found(await engine().joins.read(id), 'such join'),
);

export const PATCH = route<{ id: string }>(async (request, { id }) =>
  found(await engine().joins.change(id, await readJson(request, Changes)), 'such join'),
);

export const DELETE = route<{ id: string }>(async (_request, { id }, user) =>
  recorded(deleted(await engine().joins.cancel(id), 'such join'), user, 'join-cancelled', `Join ${id}`),
);
