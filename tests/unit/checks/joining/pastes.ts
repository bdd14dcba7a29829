import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

export const on = (host: string, command: string, ...output: string[]) =>
  [`root@${host}:~# ${command}`, ...output, ''].join('\n');

export const journal = (host: string, program: string, ...messages: string[]) =>
  messages
    .map(
      (message) =>
        `Mar 10 09:00:01 ${host} ${program}[412]: time="2026-03-10T09:00:01Z" level=error msg="${message}"\n`,
    )
    .join('');

export const nodes = (...rows: string[]) =>
  on(
    'oak',
    'kubectl get nodes',
    'NAME STATUS ROLES AGE VERSION',
    'oak Ready control-plane 40d v1.30.2',
    ...rows.map((row) => `${row} <none> 40d v1.30.2`),
  );

export const HASH = `sha256:${'ab12'.repeat(16)}`;
export const join = (flags: string, ...output: string[]) =>
  on(
    'fir',
    `kubeadm join 10.3.7.1:6443 --token q7w2e9.0123456789abcdef --discovery-token-ca-cert-hash ${HASH} ${flags}`,
    '[preflight] Running pre-flight checks',
    ...output,
  );
export const JOINED = join('', 'This node has joined the cluster:');

export const alarmsIn = (text: string) => alarms(diagnosePaste(text));
export const first = (text: string) => diagnosePaste(text).findings[0];
