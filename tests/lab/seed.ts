import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '@/tests/support/objects';
import type { ApiLab } from './api-lab';

const isCustom = ({ apiVersion }: KubeObject) => /projectcalico|cilium|tigera/.test(apiVersion);
const pluralOf = (kind: string) =>
  kind === 'Endpoints' ? 'endpoints' : `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

function collectionOf({ apiVersion, kind, metadata: { namespace } }: KubeObject) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return `${root}${namespace ? `/namespaces/${namespace}` : ''}/${pluralOf(kind)}`;
}

function definitionOf({ apiVersion, kind }: KubeObject): KubeObject {
  const [group, version] = apiVersion.split('/');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${pluralOf(kind)}.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind, plural: pluralOf(kind) },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

export const pathOf = (item: KubeObject) => `${collectionOf(item)}/${item.metadata.name}`;

/** Calls the lab's API server as its administrator, and gives the answer. */
export function clientFor(lab: ApiLab) {
  const [ca, cert, key] = ['ca.crt', 'admin.crt', 'admin.key'].map((name) => readFileSync(lab.file(name)));
  const agent = new Agent({ ca, cert, key, keepAlive: true, maxSockets: 8 });
  const send = (method: string, path: string, body?: unknown) =>
    new Promise<{ status: number; answer: string }>((resolve, reject) => {
      const json = JSON.stringify(body) ?? '';
      const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      const headers = { 'content-type': type, 'content-length': Buffer.byteLength(json) };
      request(lab.server + path, { method, agent, headers }, async (response) =>
        resolve({ status: response.statusCode ?? 0, answer: await text(response) }),
      )
        .on('error', reject)
        .end(json);
    });
  // A new namespace's service account and a new definition's routes take a moment to appear.
  return async (method: string, path: string, body?: unknown, alsoFine?: number) => {
    for (let attempt = 0; ; attempt++) {
      const { status, answer } = await send(method, path, body);
      if (status < 300 || status === alsoFine) return answer;
      if (![403, 404, 429].includes(status) || attempt === 150)
        throw new Error(`${method} ${path}: ${answer}`);
      await sleep(200);
    }
  };
}

/** Writes objects to the lab's API server, with their status. Gives a function that deletes them again. */
export async function seed(lab: ApiLab, objects: KubeObject[]) {
  const call = clientFor(lab);

  async function create(item: KubeObject) {
    const metadata = { ...item.metadata, ownerReferences: undefined, uid: undefined };
    const mayExist = item.kind === 'Namespace' || item.kind === 'CustomResourceDefinition';
    await call('POST', collectionOf(item), { ...item, metadata }, mayExist ? 409 : undefined);
    if (item.kind === 'Pod') await call('PATCH', `${pathOf(item)}/status`, { status: item.status });
  }

  const ofKinds = (...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
  const customKinds = new Map(objects.filter(isCustom).map((item) => [item.kind, definitionOf(item)]));
  const [namespaces, nodes, daemonSets] = [ofKinds('Namespace'), ofKinds('Node'), ofKinds('DaemonSet')];
  const rest = objects.filter(({ kind }) => !['Namespace', 'Node', 'DaemonSet'].includes(kind));
  // DaemonSets come last, so that their controller adopts the seeded pods and makes none of its own.
  for (const stage of [[...namespaces, ...customKinds.values()], nodes, rest, daemonSets]) {
    await Promise.all(stage.map(create));
  }

  return async function unseed() {
    for (const stage of [daemonSets, rest, nodes]) {
      await Promise.all(stage.map((item) => call('DELETE', pathOf(item), { gracePeriodSeconds: 0 }, 404)));
    }
  };
}
