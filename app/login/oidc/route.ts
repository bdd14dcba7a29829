import { backToForm, seeOther, setSealedCookie } from '@/app/_server/login';
import { notFound, publicRoute } from '@/app/_server/route';
import { serverHandle } from '@/lib/server/handle';
import { localPath } from '@/lib/server/login/session';

const ATTEMPT_SECONDS = 15 * 60;

export const GET = publicRoute(async (request) => {
  const next = localPath(new URL(request.url).searchParams.get('next') ?? '/');
  const begun = await serverHandle().teamLogin?.begin(next);
  if (!begun) throw notFound('team login in the settings');
  if (typeof begun === 'string') return backToForm(begun, next);
  await setSealedCookie('attempt', begun.attempt, ATTEMPT_SECONDS);
  return seeOther(begun.url);
});
