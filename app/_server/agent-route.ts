import { engine } from './engine';
import { bearerToken } from './login';
import { publicRoute, Refusal } from './route';
import type { UploadToken } from '@/lib/server/api-types';

/** A route for the agents of the cluster that it names, and for nobody else. */
export function agentRoute(handler: (request: Request, token: UploadToken) => Promise<Response>) {
  return publicRoute<{ name: string }>(async (request, { name }) => {
    const secret = await bearerToken();
    const token = secret && (await engine().uploadToken(secret, { agent: true }));
    if (!token)
      throw new Refusal(
        401,
        'login-required',
        'Send an agent token that has neither expired nor been revoked.',
      );
    if (token.cluster !== name)
      throw new Refusal(403, 'forbidden', 'This agent token is for another cluster.');
    return handler(request, token);
  });
}
