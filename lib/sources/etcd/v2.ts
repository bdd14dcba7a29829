import { z } from 'zod';
import type { EtcdClient } from './client';
import { httpGet, type Connection } from './connection';
import { notEtcd } from './grpc';
import { SourceError } from '@/lib/sources/failure';

const id = z.string().regex(/^[0-9a-f]{1,16}$/);
const urls = z.array(z.string()).catch([]);
const leaf = z.object({ key: z.string(), value: z.string().default('') });

const selfStats = z.object({ id, leaderInfo: z.object({ leader: z.string() }) });
const memberList = z.object({
  members: z.array(z.object({ id, name: z.string(), peerURLs: urls, clientURLs: urls })),
});
const KEY_NOT_FOUND = 100;
const keyReply = z.union([
  z.object({ node: leaf.extend({ nodes: z.array(leaf).default([]) }) }),
  z.object({ errorCode: z.literal(KEY_NOT_FOUND) }),
]);

/** The HTTP API of etcd 2, and of etcd 3 where it is on. Where it is off, calls fail as `malformed` or `reset`. */
export function v2Client(connection: Connection): EtcdClient {
  const { url } = connection;
  async function get<T>(path: string, schema: z.ZodType<T>) {
    const { status, headers, body } = await httpGet(connection, `/v2/${path}`);
    if (status === 401) {
      throw new SourceError({
        code: 'forbidden',
        message: `${url.origin} has user authentication on for its v2 store, and refused to read it.`,
        hint: "Let the guest role, or the client certificate's user, read flannel's prefix.",
      });
    }
    try {
      return { headers, json: schema.parse(JSON.parse(body)) };
    } catch {
      throw notEtcd(url.origin);
    }
  }
  async function node(key: string) {
    const path = key.split('/').filter(Boolean).map(encodeURIComponent).join('/');
    const { json } = await get(`keys/${path}`, keyReply);
    return 'node' in json ? json.node : undefined;
  }
  return {
    store: 'etcd-v2',
    async status() {
      const [{ json }, { headers }] = await Promise.all([
        get('stats/self', selfStats),
        get('members', memberList),
      ]);
      return {
        memberId: json.id,
        clusterId: id.safeParse(headers['x-etcd-cluster-id']).data,
        leaderId: id.safeParse(json.leaderInfo.leader).data ?? null,
      };
    },
    // Only revisions are compared, and etcd 2 has none.
    catchUp: async () => {},
    async members() {
      const { members } = (await get('members', memberList)).json;
      return members.map(({ peerURLs, clientURLs, ...member }) => ({
        ...member,
        peerUrls: peerURLs,
        clientUrls: clientURLs,
      }));
    },
    // Alarms came with etcd 3.
    alarms: async () => [],
    get: async (key) => (await node(key))?.value,
    list: async (folder) => (await node(folder))?.nodes ?? [],
  };
}
