/** kube-public/cluster-info, from which a joining host learns the endpoint and the CA. */
import { createHash, X509Certificate } from 'node:crypto';
import { z } from 'zod';
import type { Session } from './connect';
import type { Origin } from '@/lib/evidence/evidence';
import { parseObjects, type Parsed } from '@/lib/parse/kubernetes/objects';
import { maybe } from '@/lib/parse/kubernetes/values';
import { parseYaml } from '@/lib/parse/yaml';
import { SourceError } from '@/lib/sources/failure';

export const CLUSTER_INFO = '/api/v1/namespaces/kube-public/configmaps/cluster-info';

const SUBJECT = 'ConfigMap kube-public/cluster-info';
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const configMap = z.looseObject({ data: maybe(z.record(z.string(), z.string())) });

type ClusterInfo = z.infer<typeof configMap>;

const entry = z.object({ cluster: z.object({ server: z.url(), 'certificate-authority-data': z.string() }) });
const kubeconfig = z.object({ clusters: z.tuple([entry], z.unknown()) });

const malformed = (fault: string) => new SourceError({ code: 'malformed', message: `${SUBJECT} ${fault}.` });

/** Null when there is none. kubeadm opens it to anonymous users, and to no other without a role. */
export async function readClusterInfo({ client, anonymous }: Session): Promise<ClusterInfo | null> {
  let response = await client.get(CLUSTER_INFO);
  if (response.status === 403) {
    const open = await (await anonymous()).get(CLUSTER_INFO);
    if (open.status === 200) response = open;
  }
  return response.status === 404 ? null : client.json(response, SUBJECT, configMap);
}

export async function isOpenToAnonymous({ anonymous }: Session): Promise<boolean | undefined> {
  const { status } = await (await anonymous()).get(CLUSTER_INFO);
  if (status === 200) return true;
  return status === 401 || status === 403 ? false : undefined;
}

export function signaturesIn(info: ClusterInfo | null, origin: Origin): Parsed & { signedTokens: string[] } {
  const parsed = parseObjects(info ? [info] : [], { origin, whole: false });
  const facts = parsed.observations.flatMap((seen) => (seen.kind === 'cluster' ? seen.facts : []));
  return { ...parsed, signedTokens: facts.flatMap(({ signedTokens = [] }) => signedTokens) };
}

/** kubeadm pins the CA's public key, not its certificate. */
function hashOf(pem: string): string {
  try {
    const key = new X509Certificate(pem).publicKey.export({ type: 'spki', format: 'der' });
    return `sha256:${createHash('sha256').update(key).digest('hex')}`;
  } catch {
    throw malformed('holds a CA certificate that cannot be read');
  }
}

/** `endpoint` is "host:port", as kubeadm join takes it. */
export function discoveryIn({ data }: ClusterInfo): { endpoint: string; caHashes: string[] } {
  const cluster = kubeconfig.safeParse(parseYaml(data?.kubeconfig ?? '').document).data?.clusters[0].cluster;
  if (!cluster) throw malformed('holds no kubeconfig with a server and a CA');
  const pems = Buffer.from(cluster['certificate-authority-data'], 'base64').toString().match(PEM_CERTIFICATE);
  if (!pems) throw malformed('holds no CA certificate');
  const { hostname, port } = new URL(cluster.server);
  return { endpoint: `${hostname}:${port || 443}`, caHashes: pems.map(hashOf) };
}
