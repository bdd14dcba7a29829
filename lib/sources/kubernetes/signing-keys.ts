import { z } from 'zod';
import { DEADLINES } from './client';
import { withApi } from './connect';
import { SourceError } from '@/lib/sources/failure';
import type { ClusterTarget } from '@/lib/sources/target';

const PATH = '/openid/v1/jwks';

export const SigningKeys = z.object({ keys: z.array(z.looseObject({ kty: z.string() })) });
export type SigningKeys = z.infer<typeof SigningKeys>;

const HINTS: Record<number, string> = {
  403: `Bind the ClusterRole system:service-account-issuer-discovery to Plumbline's user, which allows only that.`,
  404: 'It has them from Kubernetes 1.21, if its --service-account-issuer is an https URL.',
};

/** The public keys of the cluster's service account tokens. Every service account may read them. */
export const readSigningKeys = (target: ClusterTarget): Promise<SigningKeys> =>
  withApi(target, DEADLINES, async ({ client }) => {
    const response = await client.get(PATH);
    const hint = HINTS[response.status];
    if (hint) throw new SourceError({ ...client.refusal(response, PATH), hint });
    return client.json(response, PATH, SigningKeys);
  });
