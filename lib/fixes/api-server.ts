/** Steps that find out why an API server does not serve. */
import type { FixStep } from '@/lib/knowledge/fix';
import { crictlOf } from '@/lib/knowledge/installers/installer';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { readKubeletLog } from './services';

export const askMaster = (on: string | undefined): FixStep => ({
  text: `Ask the API server from ${on ?? 'each master'} itself. If it answers there, the fault is on the way to it.`,
  on,
  command: 'curl -k https://127.0.0.1:6443/livez',
});

export function inspectMaster(master: Machine | undefined, { install }: Topology): FixStep[] {
  const isStaticPod = !install.profile.traits.embedsControlPlane;
  const containers = {
    text: `See whether the API server and etcd run on ${master?.name ?? 'each master'}. "crictl logs ID" gives the last words of one that has exited.`,
    on: master?.name,
    command: `${crictlOf(install.profile)} ps -a --name 'kube-apiserver|etcd'`,
  };
  const why = isStaticPod
    ? 'If neither was started, the kubelet says why.'
    : 'Its log says why it does not serve.';
  return [...(isStaticPod ? [containers] : []), ...(master ? [readKubeletLog(master, install, why)] : [])];
}
