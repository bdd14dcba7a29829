import { expect, it } from 'vitest';
import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

export const logged = (message, host = 'oak', program = 'kubelet') =>
  `Mar 02 10:00:01 ${host} ${program}[71]: ${message}`;

export const typed = (command, output = '', host = 'oak') =>
  `root@${host}:~# ${command}\n${output}`.trimEnd();

export const nodeTable = (...rows) =>
  typed(
    'kubectl get nodes -o wide',
    [
      'NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME',
      ...rows.map(
        ({
          name = 'oak',
          status = 'Ready',
          role = '<none>',
          version = 'v1.28.2',
          ip = '10.1.0.5',
          runtime = 'containerd://1.7.2',
        }) =>
          `${name}   ${status}   ${role}   9d   ${version}   ${ip}   <none>   Debian 12   6.1.0-9   ${runtime}`,
      ),
    ].join('\n'),
    'desk',
  );

export const addresses = (ip, host = 'oak', mac = '52:54:00:00:00:01') =>
  typed(
    'ip addr',
    `1: lo: <LOOPBACK,UP> mtu 65536\n    inet 127.0.0.1/8 scope host lo\n2: eth0: <BROADCAST,UP,LOWER_UP> mtu 1500 state UP\n    link/ether ${mac} brd ff:ff:ff:ff:ff:ff\n    inet ${ip}/24 scope global eth0`,
    host,
  );

export const STARTED = logged('I0302 10:00:09.000000 71 server.go:1] "Started kubelet"');
export const JOINED = 'This node has joined the cluster:';

/** The first alarm of a paste, with a question mark when it is only likely. */
export function verdictOn(parts) {
  const report = diagnosePaste(parts.join('\n'));
  const isLikely = report.findings.find(({ severity }) => severity !== 'info')?.certainty === 'likely';
  return `${alarms(report)[0] ?? 'quiet'}${isLikely ? '?' : ''}`;
}

/** Each row: a title, the verdict, and the parts of one paste. */
export const judge = (rows) =>
  it.each(rows)('%s', (_, expected, ...parts) => expect(verdictOn(parts)).toBe(expected));

export const hostReport = (...entries) =>
  [
    '==== plumbline host report 1 host=oak time=2024-03-02T10:00:00Z ====',
    ...entries.map((entry) => entry.replace('root@oak:~#', () => 'plumbline$')),
    '==== end of plumbline host report ====',
  ].join('\n');
