import { accessTo, serverOf, type Access } from './access';
import { DEADLINES, type ApiClient, type Deadlines } from './client';
import { connect, type Connection } from './connect';
import { Reads, SOURCE_ID } from './reads';
import { readResources } from './resources';
import { routeTo, type Route } from './route';
import type { Evidence, Observation, SourceState } from '@/lib/evidence/evidence';
import type { ApiContactFact } from '@/lib/evidence/facts';
import type { Parsed } from '@/lib/parse/kubernetes/objects';
import { fewProblems } from '@/lib/parse/problems';
import { failureOf } from '@/lib/sources/failure';
import type { KubernetesTarget } from '@/lib/sources/target';

/** Unknown where the endpoint is closed to us, as on most managed clusters. */
async function etcdReadiness(client: ApiClient): Promise<boolean | undefined> {
  const response = await client.get('/readyz/etcd').catch(() => undefined);
  if (response?.status === 200) return true;
  return response?.status === 500 ? false : undefined;
}

function contactAt(time: string, fact: ApiContactFact): Observation {
  return {
    kind: 'apiContact',
    origin: { source: SOURCE_ID, locator: fact.server, time },
    whole: true,
    facts: [fact],
  };
}

async function readConnected({ client, version, validity }: Connection, time: string): Promise<Parsed> {
  const reads = new Reads(client, time);
  const [results, etcdReady] = await Promise.all([readResources(reads), etcdReadiness(client)]);
  const observations: Observation[] = [contactAt(time, { server: client.server, etcdReady, validity })];
  if (version)
    observations.push({
      kind: 'cluster',
      origin: reads.origin('/version'),
      whole: false,
      facts: [{ version }],
    });
  return {
    observations: [...observations, ...results.flatMap((result) => result.observations)],
    problems: results.flatMap((result) => result.problems),
  };
}

async function readServer(access: Access, deadlines: Deadlines, time: string): Promise<Parsed> {
  const server = serverOf(access);
  let route: Route | undefined;
  try {
    route = await routeTo(access.cluster.server, access.cluster['proxy-url']);
    return await readConnected(await connect(access, route, deadlines), time);
  } catch (error) {
    const failure = failureOf(error, server);
    return { observations: [contactAt(time, { server, failure })], problems: [failure] };
  } finally {
    route?.close();
  }
}

function stateOf({ observations, problems }: Parsed): SourceState['state'] {
  if (!observations.some(({ kind }) => kind === 'node')) return 'failed';
  return problems.length > 0 ? 'partial' : 'ok';
}

/** Never throws. The kubeconfig, and the files that it names, are read again each time. */
export async function readKubernetes(target: KubernetesTarget, deadlines = DEADLINES): Promise<Evidence> {
  const readAt = new Date().toISOString();
  const read = await accessTo(target).then(
    (access) => readServer(access, deadlines, readAt),
    (error: unknown): Parsed => ({ observations: [], problems: [failureOf(error, 'The kubeconfig')] }),
  );
  const source: SourceState = {
    id: SOURCE_ID,
    kind: 'kubernetes',
    label: 'Kubernetes API',
    state: stateOf(read),
    readAt,
    problems: fewProblems(read.problems),
  };
  return { sources: [source], observations: read.observations };
}
