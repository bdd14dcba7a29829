import type { FixStep } from '@/lib/checks/finding';
import { isRancher, type Install } from '@/lib/topology/install';
import type { Machine } from '@/lib/topology/machines';
import { sh } from '@/lib/util/shell';
import { isAtLeast } from '@/lib/util/version';

/** Without a known master, the steps are for each of them. */
export const placeOf = (master: Machine | undefined): string => master?.name ?? 'each master';

export const kubeadmCerts = ({ version }: Install): string =>
  isAtLeast(version, '1.20') === false ? 'sudo kubeadm alpha certs' : 'sudo kubeadm certs';

export const pkiFolder = ({ installer }: Install): string =>
  installer === 'kubespray' ? '/etc/kubernetes/ssl' : '/etc/kubernetes/pki';

/** Deleting a static pod with kubectl only deletes its mirror. */
export function restartControlPlane(
  master: Machine | undefined,
  install: Install,
  programs: string,
): FixStep {
  const on = master?.name;
  if (isRancher(install)) {
    const unit = install.installer === 'k3s' ? 'k3s' : 'rke2-server';
    return {
      text: `Restart ${install.installer} on ${placeOf(master)}. It issues the certificates as it starts.`,
      on,
      command: sh`sudo systemctl restart ${unit}`,
    };
  }
  const usesDocker = master?.node?.runtime?.startsWith('docker');
  return {
    text: 'Stop the running containers. The kubelet starts them again, with the new certificates.',
    on,
    command: usesDocker
      ? sh`sudo docker ps -q --filter ${`name=k8s_(${programs})`} | xargs sudo docker stop`
      : sh`sudo crictl ps -q --name ${`^(${programs})$`} | xargs sudo crictl stop`,
  };
}
