import protobuf from 'protobufjs';
import { z } from 'zod';
import type { EtcdClient, Status } from './client';
import type { GrpcChannel } from './grpc';
import type { EtcdAlarmFact } from '@/lib/evidence/facts';

/** The field numbers of etcd's API, for the few fields that are read. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Header { uint64 clusterId = 1; uint64 memberId = 2; int64 revision = 3; }
  message Status {
    Header header = 1; string version = 2; int64 dbSize = 3; uint64 leader = 4;
    repeated string errors = 8; int64 dbSizeInUse = 9; bool learner = 10; int64 quota = 12;
  }
  message Member {
    uint64 id = 1; string name = 2; repeated string peerUrls = 3; repeated string clientUrls = 4; bool learner = 5;
  }
  message Members { repeated Member members = 2; }
  message Alarm { uint64 memberId = 1; int32 type = 2; }
  message Alarms { repeated Alarm alarms = 2; }
  message Range { bytes key = 1; bytes end = 2; bool serializable = 7; }
  message Entry { bytes key = 1; bytes value = 5; }
  message Entries { repeated Entry entries = 2; }
`);

const hex = (decimal: string) => BigInt(decimal).toString(16);
const id = z.string().transform(hex);
/** Zero stands for a field that this version of etcd does not report. */
const size = z.string().transform((decimal) => Number(decimal) || undefined);
const text = z.instanceof(Uint8Array).transform((bytes) => Buffer.from(bytes).toString());
const urls = z.array(z.string());

const REPLIES = {
  Status: z.object({
    header: z.object({ clusterId: id, memberId: id, revision: z.string() }),
    version: z.string(),
    leader: id,
    errors: z.array(z.string()),
    learner: z.boolean(),
    dbSize: size,
    dbSizeInUse: size,
    quota: size,
  }),
  Members: z.object({
    members: z.array(
      z.object({ id, name: z.string(), peerUrls: urls, clientUrls: urls, learner: z.boolean() }),
    ),
  }),
  Alarms: z.object({ alarms: z.array(z.object({ memberId: id, type: z.number() })) }),
  Entries: z.object({ entries: z.array(z.object({ key: text, value: text })) }),
};

const UNUSED_KEY = '/plumbline';

const ALARM_TYPES = [undefined, 'NOSPACE', 'CORRUPT'] as const;

/** A status lists each alarm as "memberID:123 alarm:NOSPACE", and leaves out an id of zero. */
function alarmsIn(error: string): EtcdAlarmFact[] {
  const alarm = ALARM_TYPES.find((type) => type && error.includes(type));
  return alarm ? [{ memberId: hex(/memberID:\s*(\d+)/.exec(error)?.[1] ?? '0'), alarm }] : [];
}

function toStatus({ header, leader, errors, ...rest }: z.infer<typeof REPLIES.Status>): Status {
  const carriesAlarms = !/^3\.[0-3]\./.test(rest.version);
  return {
    ...header,
    ...rest,
    leaderId: leader === '0' ? null : leader,
    alarms: carriesAlarms ? errors.flatMap(alarmsIn) : undefined,
  };
}

/** Every etcd 3 speaks gRPC on its client port, whatever became of its JSON gateway. */
export function v3Client(channel: GrpcChannel): EtcdClient {
  async function call(method: string, reply: keyof typeof REPLIES, request: Uint8Array = new Uint8Array()) {
    const type = root.lookupType(reply);
    const answer = await channel.call(`/etcdserverpb.${method}`, request);
    return type.toObject(type.decode(answer), { longs: String, defaults: true });
  }
  async function range(key: string, end = '', serializable = true) {
    const request = { key: Buffer.from(key), end: Buffer.from(end), serializable };
    const answer = await call('KV/Range', 'Entries', root.lookupType('Range').encode(request).finish());
    return REPLIES.Entries.parse(answer).entries;
  }
  return {
    store: 'etcd-v3',
    status: async () => toStatus(REPLIES.Status.parse(await call('Maintenance/Status', 'Status'))),
    catchUp: async () => void (await range(UNUSED_KEY, '', false)),
    members: async () => REPLIES.Members.parse(await call('Cluster/MemberList', 'Members')).members,
    async alarms() {
      // An empty request is the GET action; the other actions write.
      const { alarms } = REPLIES.Alarms.parse(await call('Maintenance/Alarm', 'Alarms'));
      return alarms.flatMap(({ memberId, type }) => {
        const alarm = ALARM_TYPES[type];
        return alarm ? [{ memberId, alarm }] : [];
      });
    },
    get: async (key) => (await range(key))[0]?.value,
    // "0" is the character after "/".
    list: (folder) => range(`${folder}/`, `${folder}0`),
  };
}
