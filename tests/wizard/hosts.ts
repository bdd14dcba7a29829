/** What the lab supplies around the wizard's commands, and what the tests ask the cluster themselves. */
import { expect } from '@playwright/test';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { HostsLab } from '@/tests/lab/hosts-lab';

export const PATIENTLY = { timeout: 120_000 };

export type Host = Awaited<ReturnType<typeof addHost>>;

export async function addHost(lab: HostsLab, name: string, role = 'worker') {
  await lab.lab('add-host', name);
  // A real newcomer has cores of its own, and takes none from the dashboard that is being timed.
  await lab.lab('yield', name);
  if (role === 'control-plane') await lab.lab('prepare-master', name);
  // The first command makes the operator's account, which a test's Ctrl-C must not cut short.
  await runOn(lab, name, 'true');
  return { name, role, address: (await readFile(lab.hostFile(name, 'ip'), 'utf8')).trim() };
}

/** Types a command into an operator's shell. */
export function startOn(lab: HostsLab, host: string, command: string) {
  const child = lab.spawn('shell', host, command);
  child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const ended = once(child, 'close').then(([code]) => ({ code, output }));
  return {
    ended,
    isRunning: () => child.exitCode === null,
    async pressCtrlC() {
      await expect.poll(() => output, PATIENTLY).toContain('[preflight]');
      process.kill(-Number(child.pid), 'SIGINT');
      return ended;
    },
  };
}

export async function runOn(lab: HostsLab, host: string, command: string) {
  const { code, output } = await startOn(lab, host, command).ended;
  expect(code, `${host}$ ${command}\n${output}`).toBe(0);
  return output;
}

/** The lab's etcd is older than kubeadm expects, so a master needs other probes. */
export function withPatches(command: string) {
  const kind = /^kind: .*JoinConfiguration.*$/m;
  return kind.test(command)
    ? command.replace(kind, '$&\npatches: {directory: /etc/kubeadm-patches}')
    : `${command} --patches /etc/kubeadm-patches`;
}

export const nodeField = (lab: HostsLab, name: string, field: string) =>
  lab.kubectl('get', 'node', name, '--ignore-not-found', '-o', `jsonpath={${field}}`);

export const readiness = (lab: HostsLab, name: string) =>
  nodeField(lab, name, '.status.conditions[?(@.type=="Ready")].status');

/** Empty when there is none. */
export const tokenSecret = (lab: HostsLab, id: string) =>
  lab.kubectl(
    '-n',
    'kube-system',
    'get',
    'secret',
    `bootstrap-token-${id}`,
    '--ignore-not-found',
    '-o',
    'name',
  );

export function tokenIn(command: string) {
  const [, id, secret] = /\b([a-z\d]{6})\.([a-z\d]{16})\b/.exec(command) ?? [];
  expect(id, `a token in ${command}`).toBeDefined();
  return { id, secret };
}

export const listMembers = ({ etcd }: HostsLab) => [
  'etcdctl',
  '--endpoints=https://10.77.0.11:2379',
  `--cacert=${etcd.etcdCacert}`,
  `--cert=${etcd.etcdCert}`,
  `--key=${etcd.etcdKey}`,
  'member',
  'list',
];

/** Of one line of `etcdctl member list`. */
export function memberIn(line: string) {
  const [id, status, name, , , learner] = line.split(', ');
  return { id, name, votes: status === 'started' && learner === 'false' };
}

export async function etcdMembers(lab: HostsLab) {
  const lines = (await lab.on('switch', ...listMembers(lab))).trim().split('\n');
  return lines.map(memberIn).sort((one, other) => one.name.localeCompare(other.name));
}

/** Gives every free block to a Node with no machine. Gives a function that deletes them again. */
export async function fillPodRange(lab: HostsLab) {
  const taken = (await lab.kubectl('get', 'nodes', '-o', 'jsonpath={.items[*].spec.podCIDR}')).split(' ');
  const items = Array.from({ length: 256 }, (_, block) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: `placeholder-${block}`, labels: { placeholder: 'true' } },
    // The taint keeps the lab's DaemonSets off them.
    spec: { podCIDR: `10.244.${block}.0/24`, taints: [{ key: 'placeholder', effect: 'NoSchedule' }] },
  })).filter(({ spec }) => !taken.includes(spec.podCIDR));
  const file = path.join(lab.dir, 'placeholders.json');
  await writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await lab.kubectl('create', '--validate=false', '-f', file);
  return () => lab.kubectl('delete', '--raw', '/api/v1/nodes?labelSelector=placeholder');
}
