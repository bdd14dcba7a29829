import { engine } from '@/app/_server/engine';
import { bearerToken, checkToken } from '@/app/_server/login';
import { loginRefusal, plainText, publicRoute } from '@/app/_server/route';
import { serverHandle } from '@/lib/server/handle';

export const GET = publicRoute(async () => {
  const bearer = await bearerToken();
  const { token, metricsToken } = serverHandle();
  const verdict = bearer && (await checkToken(bearer, token, metricsToken));
  if (verdict !== 'right')
    throw loginRefusal(verdict, 'Send the metrics token as "Authorization: Bearer <token>".');
  return plainText(await engine().metrics());
});
