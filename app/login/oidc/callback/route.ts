import { backToForm, dropCookie, sealedCookie, startSession } from '@/app/_server/login';
import { notFound, publicRoute } from '@/app/_server/route';
import { serverHandle } from '@/lib/server/handle';
import { Attempt, SESSION_SECONDS } from '@/lib/server/login/session';

export const GET = publicRoute(async (request) => {
  const attempt = Attempt.safeParse(await sealedCookie('attempt')).data;
  const { teamLogin } = serverHandle();
  if (!teamLogin) throw notFound('team login in the settings');
  if (!attempt) return backToForm('expired', '/');
  await dropCookie('attempt');
  const user = await teamLogin.finish(new URL(request.url).search, attempt);
  return typeof user === 'string'
    ? backToForm(user, attempt.next)
    : startSession(user, SESSION_SECONDS.team, attempt.next);
});
