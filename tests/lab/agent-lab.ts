import path from 'node:path';
import { writeFile } from 'node:fs/promises';
import type { ApiLab } from './api-lab';
import { plumblineOn, type HostsLab } from './hosts-lab';
import { clientFor } from './seed';
import type { SwitchServer } from './switch-server';
import { PROOF_AUDIENCE } from '@/lib/agent/settings';

/** Applies the manifest that the built command prints, with a token that the dashboard makes. */
export async function installAgent(lab: HostsLab, server: SwitchServer, interval: number): Promise<void> {
  const { code, stdout, stderr } = await plumblineOn(lab, [
    'agent-manifest',
    `--server=${server.url.replace('127.0.0.1', '10.77.0.1')}`,
    `--data-dir=${server.dataDir}`,
    `--image=${(await lab.lab('agent-image')).trim()}`,
    `--interval=${interval}`,
  ]);
  if (code !== 0) throw new Error(stderr);
  const file = path.join(lab.dir, 'agent.yaml');
  await writeFile(file, stdout);
  await lab.kubectl('apply', '--warnings-as-errors', '-f', file);
}

/** Gives a function that has the API server issue a token as it does for a kubelet, bound to a pod or a Node. */
export function tokenIssuer(lab: ApiLab) {
  const api = clientFor(lab);
  return async (
    kind: 'Pod' | 'Node',
    name: string,
    { account = 'default', audience = PROOF_AUDIENCE } = {},
  ) => {
    const spec = { audiences: [audience], boundObjectRef: { apiVersion: 'v1', kind, name } };
    const answer = await api('POST', `/api/v1/namespaces/default/serviceaccounts/${account}/token`, { spec });
    return JSON.parse(answer).status.token as string;
  };
}

export interface WebPod {
  node: string;
  name: string;
  ip: string;
  /** The name of its network namespace on its host. */
  netns: string;
}

export async function webPods(lab: HostsLab): Promise<WebPod[]> {
  const { items } = JSON.parse(await lab.kubectl('get', 'pods', '-l', 'app=web', '-o', 'json'));
  const pods = items.map(async ({ metadata, spec, status }) => ({
    node: spec.nodeName,
    name: `default/${metadata.name}`,
    ip: status.podIP,
    netns: (await lab.on(spec.nodeName, 'ls', '/run/netns')).trim(),
  }));
  return (await Promise.all(pods)).toSorted((a, b) => a.node.localeCompare(b.node));
}

export const pairsOf = <T>(items: T[]): [T, T][] =>
  items.flatMap((a, position) => items.slice(position + 1).map((b): [T, T] => [a, b]));

/** A small page and a megabyte, which fills whole packets. */
function canFetch(lab: HostsLab, from: WebPod, to: WebPod): Promise<boolean> {
  const curl = ['curl', '-fsS', '--fail-early', '--max-time', '4'];
  const urls = ['index.html', 'big'].flatMap((file) => ['-o', '/dev/null', `http://${to.ip}:8080/${file}`]);
  return lab.on(from.node, 'nsenter', `--net=/run/netns/${from.netns}`, ...curl, ...urls).then(
    () => true,
    () => false,
  );
}

/** The pairs of nodes, as "cp1-w1", between whose pods real traffic fails in either direction. */
export async function failingPairs(lab: HostsLab, pods: WebPod[]): Promise<string[]> {
  const tried = pairsOf(pods).map(async ([a, b]) => {
    const worked = await Promise.all([canFetch(lab, a, b), canFetch(lab, b, a)]);
    return worked.every(Boolean) ? [] : [`${a.node}-${b.node}`];
  });
  return (await Promise.all(tried)).flat();
}
