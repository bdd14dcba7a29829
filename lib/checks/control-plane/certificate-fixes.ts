import { hasKubeadm, leaveToInstaller } from '@/lib/checks/fixes/hosts';
import type { FixStep } from '@/lib/knowledge/fix';
import { startStaticPods, stopStaticPods } from '@/lib/knowledge/installers/static-pods';
import { copyFolder } from '@/lib/knowledge/saving';
import { isRancher, type Install } from '@/lib/topology/install';
import type { Machine } from '@/lib/topology/machines';
import { sh } from '@/lib/util/shell';
import { isAtLeast } from '@/lib/util/version';
import { list } from '@/lib/util/words';

/** Without a known master, the steps are for each of them. */
export const placeOf = (master: Machine | undefined): string => master?.name ?? 'each master';

export const kubeadmCerts = ({ version }: Install): string =>
  isAtLeast(version, '1.20') === false ? 'sudo kubeadm alpha certs' : 'sudo kubeadm certs';

export const pkiFolder = ({ installer }: Install): string =>
  installer === 'kubespray' ? '/etc/kubernetes/ssl' : '/etc/kubernetes/pki';

export const copyCertificates = (master: Machine | undefined): FixStep => ({
  text: `On ${placeOf(master)}, copy the certificates and kubeconfigs.`,
  on: master?.name,
  command: copyFolder('/etc/kubernetes'),
  backup: true,
});

/** Of one program, or else all. Deleting a static pod with kubectl only deletes its mirror. */
export function restartControlPlane(
  master: Machine | undefined,
  install: Install,
  program?: 'kube-apiserver',
): FixStep[] {
  const on = master?.name;
  if (isRancher(install)) {
    const unit = install.installer === 'k3s' ? 'k3s' : 'rke2-server';
    const text = `Restart ${install.installer} on ${placeOf(master)}. It issues the certificates as it starts.`;
    return [{ text, on, command: sh`sudo systemctl restart ${unit}` }];
  }
  return [
    {
      text: `Have the kubelet stop ${program ?? 'the control plane'}. If this times out, the kubelet is not running.`,
      on,
      command: stopStaticPods(program),
      harm: 'outage',
    },
    { text: 'Start it again, with the new certificates.', on, command: startStaticPods(program) },
  ];
}

export function reissue(master: Machine | undefined, wanted: string[], install: Install): FixStep[] {
  const on = master?.name;
  const restart = restartControlPlane(master, install, 'kube-apiserver');
  if (isRancher(install)) {
    const file = `/etc/rancher/${install.installer}/config.yaml`;
    return [
      { text: `Add ${list(wanted)} to the list "tls-san".`, on, command: sh`sudoedit ${file}` },
      ...restart,
    ];
  }
  if (!hasKubeadm(install))
    return leaveToInstaller(
      `add ${list(wanted)} to the certificate`,
      install,
      on,
      'On each master, kubeadm takes it in apiServer.certSANs, and must issue the certificate again. k3s and RKE2 take it as tls-san, at a restart.',
    );
  const old = ['crt', 'key'].map((end) => `${pkiFolder(install)}/apiserver.${end}`);
  return [
    {
      text: `On ${placeOf(master)}, save the cluster's config, and add ${list(wanted)} to apiServer.certSANs in it. Add the master's own address too, unless it is that of its default route.`,
      on,
      command:
        "sudo kubectl --kubeconfig /etc/kubernetes/admin.conf -n kube-system get configmap kubeadm-config -o jsonpath='{.data.ClusterConfiguration}' > kubeadm.yaml",
    },
    copyCertificates(master),
    {
      text: 'Issue the certificate again. kubeadm keeps one that exists, and a renewal keeps its names.',
      on,
      command: `${sh`sudo mv ${old} /root/`} &&\nsudo kubeadm init phase certs apiserver --config kubeadm.yaml`,
    },
    ...restart,
  ];
}

export function keepName(master: Machine | undefined, wanted: string[], install: Install): FixStep[] {
  if (!hasKubeadm(install)) return [];
  if (install.installer === 'kubespray')
    return [
      {
        text: `Add ${list(wanted)} to supplementary_addresses_in_ssl_keys in the inventory, so that the next run keeps it.`,
      },
    ];
  return [
    {
      text: 'Store the config, so that later masters get the name too.',
      on: master?.name,
      command: 'sudo kubeadm init phase upload-config kubeadm --config kubeadm.yaml',
    },
  ];
}
