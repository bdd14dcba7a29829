import type { V1ListMeta } from '@kubernetes/client-node';
import { decode, text, type Message } from './message';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

const MAGIC = Buffer.from('k8s\0');

/** After the magic comes an envelope, and one of its fields is the list. Every field of both has a length. */
const ENVELOPE = { list: 2 };
const LIST = { metadata: 1, item: 2 };
const HAS_LENGTH = 2;

/** etcd stores no object over 1.5 MiB unless it is told to. */
const MAX_FIELD_BYTES = 64 * 2 ** 20;

/** The library spells this field `_continue`. */
const LIST_METADATA: Message<V1ListMeta & { continue?: string }> = {
  2: text('resourceVersion'),
  3: text('continue'),
};

interface FieldHead {
  number: number;
  start: number;
  end: number;
}

/** Undefined while its bytes have not all arrived. */
function headAt(bytes: Buffer, at: number): FieldHead | undefined {
  const tag = bytes[at];
  if (tag === undefined) return undefined;
  if ((tag & 7) !== HAS_LENGTH) throw new RangeError('a field has no length');
  // By arithmetic, since a list may be longer than 32 bits can say.
  for (let start = at + 1, length = 0, weight = 1; start < bytes.length; weight *= 128) {
    const byte = bytes.readUInt8(start++);
    length += (byte & 127) * weight;
    if (byte < 128) return { number: tag >>> 3, start, end: start + length };
  }
  return undefined;
}

/** Gives each item of a list as it arrives, and then the list's metadata. Throws a RangeError unless the list is whole. */
export async function readProtobufList(
  body: AsyncIterable<Buffer>,
  take: (item: Buffer) => void,
): Promise<unknown> {
  let rest: Buffer = Buffer.alloc(0);
  let hasMagic = false;
  /** Undefined before the list begins. */
  let leftOfList: number | undefined;
  let metadata: unknown;
  for await (const chunk of body) {
    const bytes = Buffer.concat([rest, chunk]);
    let at = 0;
    if (!hasMagic && bytes.length >= MAGIC.length) {
      if (!MAGIC.equals(bytes.subarray(0, MAGIC.length))) throw new RangeError('it is not protobuf');
      [hasMagic, at] = [true, MAGIC.length];
    }
    for (let head; hasMagic && (head = headAt(bytes, at));) {
      const { number, start, end } = head;
      if (leftOfList === undefined && number === ENVELOPE.list) {
        [leftOfList, at] = [end - start, start];
        continue;
      }
      if (end - start > MAX_FIELD_BYTES) throw new RangeError('an object is too large');
      if (end > bytes.length) break;
      if (leftOfList) {
        if (number === LIST.item) take(bytes.subarray(start, end));
        if (number === LIST.metadata) metadata = decode(bytes.subarray(start, end), LIST_METADATA);
        leftOfList -= end - at;
      }
      at = end;
    }
    rest = bytes.subarray(at);
  }
  if (leftOfList !== 0) throw new RangeError('the list ends early');
  return metadata;
}
