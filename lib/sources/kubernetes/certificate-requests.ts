import type { V1CertificateSigningRequestList } from '@kubernetes/client-node';
import { z } from 'zod';
import type { Connection } from './connect';
import type { Sighting } from '@/lib/join/types';
import { wasMadeSince } from '@/lib/join/sighted';
import { schemaOf } from '@/lib/parse/kubernetes/api-types';
import { listOf, maybe } from '@/lib/parse/kubernetes/values';

const KUBELET_REQUESTS =
  '/apis/certificates.k8s.io/v1/certificatesigningrequests?fieldSelector=spec.signerName%3Dkubernetes.io%2Fkube-apiserver-client-kubelet';

const signingRequest = z.object({
  metadata: z.object({ name: z.string(), creationTimestamp: z.iso.datetime() }),
  spec: z.object({ request: z.string(), username: maybe(z.string()) }),
  status: maybe(
    z.object({ certificate: maybe(z.string()), conditions: listOf(z.object({ type: z.string() })) }),
  ),
});

type SigningRequest = z.infer<typeof signingRequest>;
type Request = NonNullable<Sighting['request']>;

const requestList = schemaOf<V1CertificateSigningRequestList>()(z.object({ items: listOf(signingRequest) }));

/** The DER of the object identifier 2.5.4.3. */
const COMMON_NAME = Buffer.from('0603550403', 'hex');
const LONG_LENGTH = 0x80;

/** Node has no parser for PKCS #10. The subject is the first thing in a request that can hold a name. */
function commonNameOf({ spec }: SigningRequest): string | undefined {
  const pem = Buffer.from(spec.request, 'base64').toString();
  const der = Buffer.from(/-----\s([^-]+)-----END/.exec(pem)?.[1] ?? '', 'base64');
  const found = der.indexOf(COMMON_NAME);
  if (found < 0) return undefined;
  const lengthAt = found + COMMON_NAME.length + 1;
  const first = der.readUInt8(lengthAt);
  const lengthBytes = Math.max(0, first - LONG_LENGTH);
  const length = lengthBytes > 0 ? der.readUIntBE(lengthAt + 1, lengthBytes) : first;
  const start = lengthAt + 1 + lengthBytes;
  return der.toString('utf8', start, start + length);
}

function stateOf({ status }: SigningRequest): Request['state'] {
  const types = status?.conditions.map(({ type }) => type) ?? [];
  if (status?.certificate) return 'issued';
  if (types.includes('Denied') || types.includes('Failed')) return 'denied';
  return types.includes('Approved') ? 'approved' : 'pending';
}

/** The newest request for a node's first client certificate. One that the node itself makes is a renewal. */
export async function readRequestOf(
  { client, clockAheadMs }: Connection,
  name: string,
  since: string,
): Promise<Request | null> {
  const user = `system:node:${name}`;
  const { items } = client.json(
    await client.get(KUBELET_REQUESTS),
    'certificatesigningrequests',
    requestList,
  );
  const madeAt = ({ metadata }: SigningRequest) => Date.parse(metadata.creationTimestamp);
  const [newest] = items
    .filter(({ metadata }) => wasMadeSince(metadata.creationTimestamp, since, clockAheadMs))
    .filter((request) => request.spec.username !== user && commonNameOf(request) === user)
    .sort((a, b) => madeAt(b) - madeAt(a));
  if (!newest) return null;
  const createdAt = new Date(madeAt(newest) - clockAheadMs).toISOString();
  return { name: newest.metadata.name, state: stateOf(newest), createdAt };
}
