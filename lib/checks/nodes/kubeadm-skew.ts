import type { Problem } from '@/lib/checks/check';
import { quoteEvent } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { standing } from '@/lib/topology/standing';

const REFUSALS = [
  'kubeadm-kubelet-newer',
  'kubeadm-kubelet-older',
  'kubeadm-cluster-too-old',
  'kubeadm-release-unknown',
] as const;

function titleOf({ type, values: { own, cluster } = {} }: Known<'event'>, host: string): string {
  if (type === 'kubeadm-kubelet-newer')
    return `kubelet ${own} on ${host} is newer than the control plane's ${cluster}`;
  if (type === 'kubeadm-kubelet-older') return `kubelet ${own} on ${host} is too old for its kubeadm`;
  if (type === 'kubeadm-cluster-too-old')
    return `kubeadm on ${host} is too new for a control plane of ${cluster}`;
  return `kubeadm ${own} on ${host} is not the release that the cluster runs`;
}

/** The hosts on which kubeadm stopped over a version. */
export function kubeadmRefusals(topology: Topology): Problem[] {
  return describedHosts(topology).flatMap((machine): Problem[] => {
    const { name } = machine;
    const event = standing(machine.facts, REFUSALS, ['join-completed', 'kubeadm-initialised']);
    if (!event) return [];
    const wanted =
      event.values?.cluster ?? topology.facts.one('cluster')?.version ?? "the control plane's release";
    return [
      {
        severity: 'error',
        nodes: [machine],
        title: titleOf(event, name),
        effect:
          'kubeadm stops there. An unpinned package install takes the newest release, whatever the cluster runs.',
        evidence: [quoteEvent(event)],
        fix: {
          steps: [
            {
              text: `Install kubeadm and kubelet of ${wanted}, and hold both packages. On pkgs.k8s.io each minor release has a repository of its own.`,
              on: name,
            },
            { text: 'Run the same kubeadm command again.', on: name },
          ],
          confirm: {
            text: "Both match the control plane's minor release.",
            on: name,
            command: 'kubeadm version -o short; kubelet --version',
          },
        },
      },
    ];
  });
}
