import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

export const on = (host, command, ...output) => [`root@${host}:~# ${command}`, ...output].join('\n');

export const kubectl = (command, ...output) => [`$ kubectl ${command}`, ...output].join('\n');

export const journal = (host, message, program = 'kubelet') =>
  `Mar 04 10:15:02 ${host} ${program}[812]: ${message}`;

export const sandboxFailed = (host, error) =>
  journal(
    host,
    `E0304 10:15:02.1 812 remote_runtime.go:193] "RunPodSandbox from runtime service failed" err=${JSON.stringify(error)}`,
  );

/** Each row is "name address [status]". */
export const nodes = (...rows) =>
  kubectl(
    'get nodes -o wide',
    'NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME',
    ...rows.map((row) => {
      const [name, ip, status = 'Ready'] = row.split(' ');
      return `${name} ${status} <none> 9d v1.29.3 ${ip} <none> Ubuntu 22.04.4 LTS 5.15.0-101-generic containerd://1.7.2`;
    }),
  );

/** Each row is "name node address [ready status]". */
export const pods = (...rows) =>
  kubectl(
    'get pods -A -o wide | grep -v Completed',
    ...rows.map((row) => {
      const [name, node, ip, ready = '1/1', status = 'Running'] = row.split(' ');
      return `kube-system ${name} ${ready} ${status} 0 3h ${ip} ${node} <none> <none>`;
    }),
  );

export const podCidrs = (...rows) =>
  kubectl('get nodes -o custom-columns=NAME:.metadata.name,CIDRS:.spec.podCIDRs', 'NAME CIDRS', ...rows);

export const daemonSet = (name) =>
  kubectl(
    `-n kube-system get ds ${name}`,
    'NAME DESIRED CURRENT READY UP-TO-DATE AVAILABLE NODE SELECTOR AGE',
    `${name} 2 2 2 2 2 <none> 9d`,
  );

export const FLANNEL = daemonSet('kube-flannel-ds');
export const CALICO = daemonSet('calico-node');

/** Each row is "device address [state]". */
export const addresses = (host, ...rows) =>
  on(
    host,
    'ip -br addr',
    ...rows.map((row) => row.split(' ')).map(([name, cidr, state = 'UP']) => `${name} ${state} ${cidr}`),
  );

export const subnetEnv = (host, subnet) =>
  on(
    host,
    'cat /run/flannel/subnet.env',
    'FLANNEL_NETWORK=10.244.0.0/16',
    `FLANNEL_SUBNET=${subnet}`,
    'FLANNEL_MTU=1450',
  );

export const reportOf = (parts) => diagnosePaste(parts.join('\n'));

/** The findings that nothing explains, each as "check nodes", with "?" after one that is only likely. */
export function rootsOf(parts) {
  const { findings } = reportOf(parts);
  const roots = findings.filter(({ causedBy, severity }) => !causedBy && severity !== 'info');
  return roots
    .map(({ check, nodes, certainty }) => [check + (certainty === 'likely' ? '?' : ''), ...nodes].join(' '))
    .join('; ');
}

export const storyOf = (parts) => alarms(reportOf(parts));
