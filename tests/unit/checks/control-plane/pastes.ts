import { expect, it } from 'vitest';
import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

export const typed = (host: string, command: string, ...output: string[]) =>
  [`root@${host}:~# ${command}`, ...output, ''].join('\n');

/** Each node is "name role address". */
export const nodes = (...rows: string[]) =>
  [
    '$ kubectl get nodes -o wide',
    'NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP',
    ...rows.map((row) => row.replace(/ (\S+) (\S+)/, ' Ready $1 90d v1.29.4 $2 <none>')),
    '',
  ].join('\n');

export const THREE_MASTERS = nodes(
  'ash control-plane 10.5.0.11',
  'oak control-plane 10.5.0.12',
  'yew control-plane 10.5.0.13',
  'elm <none> 10.5.0.21',
);

export const addresses = (host: string, ...cidrs: string[]) =>
  typed(host, 'ip -br addr', ...cidrs.map((cidr, index) => `eth${index} UP ${cidr}`));

export const manifests = (host: string, ...more: string[]) =>
  typed(
    host,
    'ls -A /etc/kubernetes/manifests',
    'etcd.yaml kube-apiserver.yaml kube-controller-manager.yaml kube-scheduler.yaml',
    ...more,
  );

/** Each listener is "address:port program". */
export const listening = (host: string, ...rows: string[]) =>
  typed(
    host,
    'ss -lntp',
    ...rows.map((row) => row.replace(/(\S+) (\S+)/, 'LISTEN 0 4096 $1 *:* users:(("$2",pid=7,fd=3))')),
  );

export const kubeletLog = (host: string, ...messages: string[]) =>
  messages.map((message) => `Mar 10 09:00:01 ${host} kubelet[7]: ${message}\n`).join('');

export const hostReport = (host: string, ...entries: string[]) =>
  `==== plumbline host report 1 host=${host} time=2026-03-10T12:00:00Z ====\n${entries.join('').replaceAll(`root@${host}:~#`, 'plumbline$')}==== end of plumbline host report ====\n`;

/** Each row is a name, a paste, and the alarms that it must raise. */
export const raises = (rows: [string, string, ...string[]][]) =>
  it.each(rows)('%s', (_name, paste, ...expected) => {
    expect(alarms(diagnosePaste(paste))).toEqual(expected);
  });
