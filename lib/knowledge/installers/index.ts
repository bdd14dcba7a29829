import { PLAIN_UNITS } from './installer';
import { k0s } from './k0s';
import { k3s } from './k3s';
import { kind } from './kind';
import { kubeadm } from './kubeadm';
import { kubespray } from './kubespray';
import { microk8s } from './microk8s';
import { openshift } from './openshift';
import { rke2 } from './rke2';
import { talos } from './talos';

/** Where two have marks of the same strength, the earlier is taken. */
export const INSTALLERS = [kubeadm, kubespray, k3s, rke2, talos, k0s, microk8s, openshift, kind];

export type InstallerId = (typeof INSTALLERS)[number]['id'];

/** The units that stand in for the kubelet's. */
export const INSTALLER_UNITS = [
  ...new Set(INSTALLERS.flatMap(({ units }) => [units.server, units.agent])),
].filter((unit) => unit !== PLAIN_UNITS.agent);

/** The units that only a master has. */
export const SERVER_UNITS = INSTALLERS.flatMap(({ units }) =>
  units.server === units.agent ? [] : units.server,
);

export const INSTALLER_PROGRAMS = INSTALLERS.flatMap(({ marks }) => marks.process?.name ?? []);
