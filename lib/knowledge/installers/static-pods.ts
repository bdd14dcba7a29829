/** Commands that stop and start static pods through the kubelet, and so need no runtime's client. */
import { sh } from '@/lib/util/shell';

export const MANIFESTS = '/etc/kubernetes/manifests';
export const PARKED = '/etc/kubernetes/stopped';

const CONTROL_PLANE = 'kube-apiserver|kube-controller-manager|kube-scheduler|etcd';

/** `test` is a command of our own, with no single quote in it. */
export const waitUntil = (test: string): string => `timeout 300 sh -c 'until ${test}; do sleep 1; done'`;

export const WAIT_FOR_API = waitUntil('kubectl get --raw /readyz >/dev/null 2>&1');

type Program = 'etcd' | 'kube-apiserver';

const move = (from: string, to: string, program?: Program) =>
  program ? sh`sudo mv ${`${from}/${program}.yaml`} ${to}/` : `sudo sh -c 'mv ${from}/*.yaml ${to}/'`;

/** Of one program, or else all. It ends once they have exited. */
export const stopStaticPods = (program?: Program): string =>
  [
    sh`sudo mkdir -p ${PARKED}`,
    move(MANIFESTS, PARKED, program),
    waitUntil(`! pgrep -f "^(${program ?? CONTROL_PLANE}) " >/dev/null`),
  ].join(' &&\n');

export const startStaticPods = (program?: Program): string => move(PARKED, MANIFESTS, program);
