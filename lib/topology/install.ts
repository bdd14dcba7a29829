import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { commonest } from '@/lib/util/collections';

export type Installer = 'kubeadm' | 'kubespray' | 'k3s' | 'rke2' | 'k0s' | 'talos' | 'microk8s';

export interface Install {
  installer: Installer | null;
  version: string | null;
  /** The provider that runs the control plane. */
  managedBy: string | null;
  apiEndpoint: string | null;
}

const PROVIDERS = [
  { name: 'Amazon EKS', version: '-eks-', label: 'eks.amazonaws.com/' },
  { name: 'Google GKE', version: '-gke.', label: 'cloud.google.com/gke-' },
  { name: 'Azure AKS', label: 'kubernetes.azure.com/cluster' },
  { name: 'DigitalOcean', label: 'doks.digitalocean.com/' },
  { name: 'Linode LKE', label: 'lke.linode.com/' },
  { name: 'Scaleway Kapsule', label: 'k8s.scaleway.com/kapsule' },
  { name: 'Oracle OKE', label: 'oke.oraclecloud.com/' },
  { name: 'IBM IKS', version: '+IKS', label: 'ibm-cloud.kubernetes.io/worker-' },
  { name: 'Alibaba ACK', version: '-aliyun.', label: 'alibabacloud.com/nodepool-id' },
  { name: 'Gardener', label: 'worker.gardener.cloud/' },
];

const hasLabel = (nodes: Known<'node'>[], prefix: string) =>
  nodes.some((node) => Object.keys(node.labels ?? {}).some((key) => key.startsWith(prefix)));

function providerOf(nodes: Known<'node'>[], version: string): string | null {
  // The providers' own distributions, such as EKS Anywhere, carry the same marks on self-run masters.
  if (nodes.some((node) => node.roles?.includes('control-plane'))) return null;
  const provider = PROVIDERS.find(
    (marks) =>
      (marks.version !== undefined && version.includes(marks.version)) || hasLabel(nodes, marks.label),
  );
  return provider?.name ?? null;
}

function installerOf(facts: FactIndex, version: string): Installer | null {
  const nodes = facts.all('node');
  const rancher = nodes.find((node) => node.rancher)?.rancher;
  const kubeadm = facts.one('kubeadmConfig');
  if (rancher) return rancher.distribution;
  const suffixed = (['k3s', 'rke2', 'k0s'] as const).find((name) => version.includes(`+${name}`));
  if (suffixed) return suffixed;
  const running = (['k3s', 'rke2'] as const).find((name) =>
    facts.all('process').some(({ program }) => program === name),
  );
  if (running) return running;
  if (facts.all('expectedHost').some(({ kubespray }) => kubespray)) return 'kubespray';
  if (kubeadm) return kubeadm.kubespray ? 'kubespray' : 'kubeadm';
  if (nodes.some((node) => node.os?.startsWith('Talos'))) return 'talos';
  if (hasLabel(nodes, 'microk8s.io/')) return 'microk8s';
  const ranKubeadm =
    facts.all('kubeadmRun').length > 0 ||
    facts.all('bootstrapToken').length > 0 ||
    facts.all('event').some(({ type }) => /^(join|kubeadm)-/.test(type)) ||
    facts.all('file').some(({ path, exists }) => exists && path.endsWith('/kubeadm-flags.env'));
  if (ranKubeadm) return 'kubeadm';
  return (
    (['k3s', 'rke2'] as const).find((name) => facts.all('setting').some(({ area }) => area === name)) ?? null
  );
}

export function detectInstall(facts: FactIndex): Install {
  const nodes = facts.all('node');
  const kubeadm = facts.one('kubeadmConfig');
  const version =
    facts.one('cluster')?.version ??
    commonest(nodes.map((node) => node.kubeletVersion)) ??
    kubeadm?.version ??
    facts.all('setting').find(({ area, name }) => area === 'kubelet' && name === 'version')?.value ??
    null;
  const managedBy = providerOf(nodes, version ?? '');
  return {
    installer: managedBy ? null : installerOf(facts, version ?? ''),
    version,
    managedBy,
    apiEndpoint:
      kubeadm?.controlPlaneEndpoint ?? facts.one('apiContact')?.server.replace(/^https:\/\//, '') ?? null,
  };
}

export const isRancher = ({ installer }: Install): boolean => installer === 'k3s' || installer === 'rke2';
