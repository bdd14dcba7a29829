import { z } from 'zod';
import type { Connection } from './connect';
import type { JoinSetup } from '@/lib/join/types';
import { maybe } from '@/lib/parse/kubernetes/values';
import { parseYaml } from '@/lib/parse/yaml';

const KUBELET_CONFIG = '/api/v1/namespaces/kube-system/configmaps/kubelet-config';

const configMap = z.object({ data: z.object({ kubelet: z.string() }) });
const settings = z.object({ cgroupDriver: maybe(z.string()), failSwapOn: maybe(z.boolean()) });

/** The settings that kubeadm gives each new kubelet. */
export async function readKubeletConfig({ client }: Connection): Promise<JoinSetup['kubelet']> {
  const { data } = client.json(await client.get(KUBELET_CONFIG), 'ConfigMap kubelet-config', configMap);
  return settings.safeParse(parseYaml(data.kubelet).document).data;
}
