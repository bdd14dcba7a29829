import { z } from 'zod';
import { addEndpoint, alarmsIn, answerLines, hexId, markAskedAll } from './endpoints';
import { addFlannelKey } from './flannel-keys';
import { fieldReplies, jsonReplies, type Reply } from './replies';
import type { Format, Found } from '@/lib/parse/format';
import { booleanText, listOf, maybe, numberText, text } from '@/lib/parse/kubernetes/values';
import { decodeText } from '@/lib/parse/text';
import type { Line, Section } from '@/lib/parse/transcript/section';

/** Of a command that was run in a loop, the last answers count. */
const MOST_REPLIES = 100;

const hex = z.string().regex(/^[\da-f]{1,20}$/);
const id = hex.transform(hexId);
const size = maybe(numberText).transform((bytes) => bytes || undefined);
const header = z.object({ cluster_id: id, member_id: maybe(id), revision: maybe(text) });
const base64 = z
  .base64()
  .transform((data) => decodeText(Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))));

const member = z.object({
  ID: maybe(id),
  id: maybe(hex),
  name: maybe(text),
  peerURLs: z.array(text),
  clientURLs: listOf(text),
  isLearner: maybe(booleanText),
});
const status = z.object({
  header,
  version: text,
  leader: maybe(id),
  errors: listOf(text),
  dbSize: size,
  dbSizeInUse: size,
  dbSizeQuota: size,
  isLearner: maybe(booleanText),
});
/** A filter may have kept only some of its fields. */
const partialStatus = status.extend({ version: maybe(text) });
const v2Node = z.object({
  key: maybe(text),
  value: maybe(text),
  get nodes() {
    return z.array(v2Node).nullish();
  },
});

interface Context {
  section: Section;
  found: Found;
  lines: Line[];
  /** The one that curl was given. */
  url?: string;
}

/** Reads a reply if it has the shape of `schema`. */
const reader =
  <T>(schema: z.ZodType<T>, read: (reply: T, context: Context) => void) =>
  (value: unknown, context: Context): boolean => {
    const parsed = schema.safeParse(value);
    if (parsed.success) read(parsed.data, context);
    return parsed.success;
  };

function addStatus(
  endpoint: string | undefined,
  said: z.infer<typeof partialStatus>,
  { section, found, lines }: Context,
) {
  const { cluster_id: clusterId, member_id: memberId, revision } = said.header;
  const { version, dbSize, dbSizeInUse, dbSizeQuota: quota, leader = version && '0' } = said;
  const leaderId = leader === '0' ? null : leader;
  const fact = {
    clusterId,
    memberId,
    revision,
    version,
    dbSize,
    dbSizeInUse,
    quota,
    leaderId,
    learner: said.isLearner,
  };
  if (endpoint) addEndpoint(section, found, { endpoint, ...fact }, lines);
  for (const alarm of said.errors.flatMap(alarmsIn)) found.add('etcdAlarm', alarm, lines);
}

function addKeys(
  store: 'etcd-v2' | 'etcd-v3',
  { key, value, nodes }: z.infer<typeof v2Node>,
  context: Context,
) {
  if (key) addFlannelKey(context.found, { store, key, value }, context.lines);
  for (const node of nodes ?? []) addKeys(store, node, context);
}

const READERS = [
  reader(z.object({ header: maybe(header), members: z.array(member) }), (reply, { found, lines }) => {
    for (const {
      ID,
      id: v2Id,
      name = '',
      peerURLs: peerUrls,
      clientURLs: clientUrls,
      isLearner = false,
    } of reply.members) {
      const fact = { name, peerUrls, clientUrls, learner: isLearner, clusterId: reply.header?.cluster_id };
      const memberId = ID ?? v2Id;
      if (memberId) found.add('etcdMember', { id: memberId, ...fact }, lines);
    }
    found.whole('etcdMember');
  }),
  reader(z.object({ Endpoint: text, Status: partialStatus }), (reply, context) => {
    addStatus(reply.Endpoint, reply.Status, context);
    markAskedAll(context.section, context.found);
  }),
  reader(status, (reply, context) => addStatus(context.url, reply, context)),
  reader(
    z.object({ endpoint: maybe(text), health: booleanText, error: maybe(text), reason: maybe(text) }),
    ({ endpoint, health, error, reason }, { section, found, lines, url }) => {
      const asked = endpoint ?? url;
      if (asked)
        addEndpoint(
          section,
          found,
          {
            endpoint: asked,
            committed: health || undefined,
            error: health ? undefined : (error ?? reason ?? ''),
          },
          lines,
        );
    },
  ),
  reader(z.object({ etcdserver: text }), ({ etcdserver }, { section, found, lines, url }) => {
    if (url) addEndpoint(section, found, { endpoint: url, version: etcdserver }, lines);
  }),
  reader(
    z.object({ id: hex, leaderInfo: z.object({ leader: text }) }),
    (self, { section, found, lines, url }) => {
      const leaderId = /^0?$/.test(self.leaderInfo.leader) ? null : self.leaderInfo.leader;
      if (url) addEndpoint(section, found, { endpoint: url, memberId: self.id, leaderId }, lines);
    },
  ),
  reader(
    z.object({ alarms: z.array(z.object({ memberID: maybe(id), alarm: text })) }),
    ({ alarms }, { section, found, lines }) => {
      if (/disarm|DEACTIVATE/.test(section.typed ?? '')) return;
      for (const { memberID: memberId = '0', alarm } of alarms)
        found.add(
          'etcdAlarm',
          { memberId, alarm: /^(NOSPACE|1)$/.test(alarm) ? 'NOSPACE' : 'CORRUPT' },
          lines,
        );
      found.whole('etcdAlarm');
    },
  ),
  reader(z.object({ kvs: z.array(z.object({ key: base64, value: maybe(base64) })) }), ({ kvs }, context) =>
    addKeys('etcd-v3', { key: undefined, value: undefined, nodes: kvs }, context),
  ),
  reader(z.object({ node: v2Node, action: maybe(text) }), ({ node, action }, context) => {
    if (action !== 'delete') addKeys(action ? 'etcd-v2' : 'etcd-v3', node, context);
  }),
];

function readReply({ value, lines }: Reply, section: Section, found: Found): void {
  const [url, other] = section.commands.flatMap(({ args }) =>
    args.filter((word) => /^https?:\/\/|^[\w.-]+:\d+\//.test(word)),
  );
  const context = { section, found, lines, url: other ? undefined : url };
  const isEtcds =
    section.command('etcdctl') !== undefined || /"(cluster_id|peerURLs)"/.test(lines[0]?.text ?? '');
  if (value === undefined && isEtcds) found.problem("etcd's JSON is cut short or damaged", lines[0]);
  // Other servers answer {"health":true} too.
  if (/^\s*\{"health"/.test(lines[0]?.text ?? '') && !/:(2379|2381|4001)\/|etcd/.test(section.typed ?? ''))
    return;
  for (const item of [value].flat()) if (READERS.some((read) => read(item, context))) found.use(lines);
}

export const etcdJson: Format = {
  name: "etcd's JSON",
  read(section, found) {
    const lines = answerLines(section, found);
    for (const reply of [...jsonReplies(lines).slice(-MOST_REPLIES), ...fieldReplies(lines)])
      readReply(reply, section, found);
    // The gateway leaves out an empty list of alarms.
    const none = lines.find(({ text }) => /^\{("header":\{[^{}]*\})?\}/.test(text));
    if (none && /maintenance\/alarm|alarm list/.test(section.typed ?? '')) {
      found.use(none);
      found.whole('etcdAlarm');
    }
  },
};
