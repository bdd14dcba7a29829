import { z } from 'zod';
import { readForm } from '@/app/_server/body';
import { dropCookie, endSession, logIn } from '@/app/_server/login';
import { publicRoute } from '@/app/_server/route';

const FORM_LIMIT = 16 * 1024;

const LoginForm = z.object({ token: z.string().catch(''), next: z.string().catch('/') });

export const POST = publicRoute(async (request) => {
  const { token, next } = LoginForm.parse(Object.fromEntries(await readForm(request, FORM_LIMIT)));
  return logIn(token, next);
});

export const DELETE = publicRoute(async () => {
  await endSession();
  await dropCookie('session');
  return new Response(null, { status: 204 });
});
