import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { accessTo, serverOf } from '@/lib/sources/kubernetes/access';
import type { ClusterTarget, KubernetesTarget } from '@/lib/sources/target';

/** The server alone would not do: every k3s kubeconfig, and many an SSH tunnel, says 127.0.0.1:6443. */
async function serverAndCa(target: KubernetesTarget): Promise<string> {
  const access = await accessTo(target);
  const { caData: data = '', caFile: file } = access.cluster;
  const ca = !data && file ? await readFile(file) : Buffer.from(data, 'base64');
  return `${serverOf(access)} ${createHash('sha256').update(ca).digest('hex')}`;
}

/** What identifies a cluster while its UID cannot be read. Undefined when its kubeconfig cannot be either. */
export async function addressOf({ kubernetes, etcd }: ClusterTarget): Promise<string | undefined> {
  return kubernetes ? serverAndCa(kubernetes).catch(() => undefined) : etcd?.endpoints.toSorted().join();
}
