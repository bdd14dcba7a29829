/** Fills a real API server. Creating 150,000 pods through it takes half an hour, so most are written to its etcd. */
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import protobuf from 'protobufjs/minimal.js';
import { groupBy } from '@/lib/util/collections';
import type { ApiLab } from '@/tests/lab/api-lab';
import { clientFor, pathOf, seed } from '@/tests/lab/seed';
import type { TestCluster } from '@/tests/support/cluster';
import type { KubeObject } from '@/tests/support/objects';
import { bulkyNode, bulkyPod, randomHex } from './bulk';

/** etcd's limit for one transaction. */
const BATCH = 128;
const MAGIC_BYTES = 4;

function etcdOf({ etcd }: ApiLab) {
  const [ca, cert, key] = [etcd.caFile, etcd.certFile, etcd.keyFile].map((file) => readFileSync(file));
  const agent = new Agent({ ca, cert, key, keepAlive: true });
  return (route: string, body: unknown) =>
    new Promise<KubeObject>((resolve, reject) =>
      request(`${etcd.endpoints[0]}/v3/kv/${route}`, { method: 'POST', agent }, async (response) => {
        const answer = (await json(response)) as KubeObject;
        if (response.statusCode === 200) resolve(answer);
        else reject(new Error(`etcd: ${answer.message}`));
      })
        .on('error', reject)
        .end(JSON.stringify(body)),
    );
}

const keyOf = ({ metadata }: KubeObject) => btoa(`/registry/pods/${metadata.namespace}/${metadata.name}`);

/** Gives a function that writes the protobuf message again, with other texts in place of these. */
function stencil(message: Buffer, texts: string[]): (others: string[]) => Buffer {
  const isText = texts.includes(message.toString()) || message.toString().startsWith('{');
  if (!texts.some((text) => message.includes(text))) return () => message;
  if (isText) {
    const whole = message.toString();
    return (others) => Buffer.from(texts.reduce((all, text, n) => all.replace(text, others[n]), whole));
  }
  const reader = protobuf.Reader.create(message);
  const parts: ((others: string[]) => Uint8Array)[] = [];
  while (reader.pos < reader.len) {
    const [start, tag] = [reader.pos, reader.uint32()];
    const value = (tag & 7) === 2 ? Buffer.from(reader.bytes()) : void reader.skipType(tag & 7);
    const field = message.subarray(start, reader.pos);
    const inner = value && texts.some((text) => value.includes(text)) && stencil(value, texts);
    parts.push((others) =>
      inner ? protobuf.Writer.create().uint32(tag).bytes(inner(others)).finish() : field,
    );
  }
  return (others) => Buffer.concat(parts.map((part) => part(others)));
}

export type LargeLab = Awaited<ReturnType<typeof largeLab>>;

export async function largeLab(lab: ApiLab) {
  // It would delete pods whose owner does not exist.
  await lab.stop('controller-manager');
  const [api, etcd] = [clientFor(lab), etcdOf(lab)];
  const seeded = new Set<string>();

  /** Has the API server store one pod, and gives a function that makes the stored form of others like it. */
  async function copierOf(model: KubeObject) {
    const pod = bulkyPod({ ...model, metadata: { ...model.metadata, name: 'model-pod' } });
    pod.metadata.ownerReferences &&= pod.metadata.ownerReferences.map((owner) => ({
      ...owner,
      uid: randomUUID(),
    }));
    const { metadata } = JSON.parse(await api('POST', pathOf(pod).replace(/\/[^/]+$/, ''), pod));
    await api('PATCH', `${pathOf(pod)}/status`, { status: pod.status });
    const stored = Buffer.from((await etcd('range', { key: keyOf(pod) })).kvs[0].value, 'base64');
    await api('DELETE', pathOf(pod), { gracePeriodSeconds: 0 });
    const textsOf = ({ metadata, spec, status }: KubeObject) => [metadata.name, spec.nodeName, status.podIP];
    const unique = [metadata.uid, pod.status.containerStatuses[0].containerID];
    const write = stencil(stored.subarray(MAGIC_BYTES), [...textsOf(pod), ...unique]);
    return (other: KubeObject) => {
      const body = write([...textsOf(other), randomUUID(), `containerd://${randomHex()}`]);
      return Buffer.concat([stored.subarray(0, MAGIC_BYTES), body]).toString('base64');
    };
  }

  async function copyIn(pods: KubeObject[]) {
    const copy = await copierOf(pods[0]);
    const batches = groupBy(pods.keys(), (index) => Math.floor(index / BATCH)).values();
    const put = (index: number) => ({ requestPut: { key: keyOf(pods[index]), value: copy(pods[index]) } });
    const limit = pLimit(2);
    await Promise.all([...batches].map((batch) => limit(() => etcd('txn', { success: batch.map(put) }))));
    while (!(await api('GET', `${pathOf(pods.at(-1))}?resourceVersion=0`, undefined, 404)).includes('"Pod"'))
      await sleep(500);
  }

  /** Adds what the lab does not hold yet. */
  async function growTo({ objects }: TestCluster) {
    const added = objects.filter((item) => !seeded.has(pathOf(item)));
    for (const item of added) seeded.add(pathOf(item));
    const familyOf = ({ kind, metadata }: KubeObject) =>
      kind === 'Pod' && !metadata.labels?.component ? (metadata.labels?.app ?? 'web') : undefined;
    const families = groupBy(added, familyOf);
    const others = added.filter((item) => !familyOf(item));
    await seed(
      lab,
      others.map((item) => (item.kind === 'Node' ? bulkyNode(item) : item)),
    );
    for (const pods of families.values()) {
      const { namespace } = pods[0].metadata;
      await api(
        'POST',
        `/api/v1/namespaces/${namespace}/serviceaccounts`,
        { metadata: { name: 'default' } },
        409,
      );
      await copyIn(pods);
    }
    for (const set of objects.filter(({ kind }) => kind === 'DaemonSet'))
      await api('PATCH', `${pathOf(set)}/status`, { status: set.status });
  }

  // Static pods are created in it before any copies.
  await api('POST', '/api/v1/namespaces/kube-system/serviceaccounts', { metadata: { name: 'default' } }, 409);
  return { ...lab, api, growTo };
}
