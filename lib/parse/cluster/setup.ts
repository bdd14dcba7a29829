/** What says how a cluster was set up, outside its objects: banners, an installer's variables, an agent's logged flags. */
import { CNIS } from '@/lib/knowledge/cnis';
import { INSTALLERS } from '@/lib/knowledge/installers';
import { kubeadm } from '@/lib/knowledge/installers/kubeadm';
import { kubespray } from '@/lib/knowledge/installers/kubespray';
import { canonicalCidr } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { loggedCiliumFacts } from '@/lib/parse/kubernetes/cilium';

/** Programs say what they are as they start, and a log may be large. */
const OPENING = 2 ** 17;

const variable = (text: string, name: string) =>
  new RegExp(String.raw`^${name}(?:: +|=)["']?([\w-]+)`, 'm').exec(text)?.[1];

function readKubesprayVariables(text: string, found: Found): void {
  const plugin = variable(text, 'kube_network_plugin');
  const etcd = variable(text, 'etcd_deployment_type');
  if (!plugin && !etcd) return;
  found.add('setup', {
    installer: kubespray.id,
    cni: CNIS.find(({ id }) => id === plugin)?.id,
    etcdInPods: etcd ? etcd === kubeadm.id : undefined,
  });
}

function readBanners(text: string, typed: string, found: Found): void {
  const installer = INSTALLERS.find(({ marks }) => [text, typed].some((words) => marks.text?.test(words)));
  if (installer) found.add('setup', { installer: installer.id });
  for (const { id, title, banner } of CNIS) {
    const cidr = canonicalCidr(banner?.exec(text)?.[1] ?? '');
    if (!cidr) continue;
    found.add('setup', { cni: id });
    found.add('statedRange', { type: 'cluster', cidr, definedBy: `${title}'s log` });
  }
}

export const setup: Format = {
  name: "the cluster's setup",
  read({ raw, typed = '' }, found) {
    const text = raw.slice(0, OPENING);
    readBanners(text, typed, found);
    readKubesprayVariables(text, found);
    const { ciliumConfig = [], statedRange = [] } = loggedCiliumFacts(text);
    for (const config of ciliumConfig) found.add('ciliumConfig', config);
    for (const range of statedRange) found.add('statedRange', range);
  },
};
