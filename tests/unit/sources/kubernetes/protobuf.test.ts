import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { expect, it } from 'vitest';
import { readProtobufList } from '@/lib/sources/kubernetes/protobuf/list';

const field = (number: number, value: Uint8Array | string) =>
  protobuf.Writer.create()
    .uint32((number << 3) | 2)
    .bytes(Buffer.from(value))
    .finish();

const ITEMS = ['', 'short', 'long '.repeat(4000)];
const LIST = Buffer.concat([field(1, field(2, '42')), ...ITEMS.map((item) => field(2, item))]);
const UP_TO_THE_LIST_END = Buffer.concat([
  Buffer.from('k8s\0'),
  field(1, field(2, 'PodList')),
  field(2, LIST),
]);
const BODY = Buffer.concat([UP_TO_THE_LIST_END, field(3, ''), field(4, '')]);

async function read(body: Buffer, cuts: number[] = []) {
  const ends = [...cuts.toSorted((a, b) => a - b), body.length];
  const items: string[] = [];
  async function* chunks() {
    yield* ends.map((end, at) => body.subarray(ends[at - 1] ?? 0, end));
  }
  return { metadata: await readProtobufList(chunks(), (item) => items.push(String(item))), items };
}

it('reads a list however it is cut into chunks', async () => {
  const cuts = fc.array(fc.oneof(fc.nat(40), fc.nat(BODY.length)));
  const holds = async (at: number[]) => {
    expect(await read(BODY, at)).toEqual({ metadata: { resourceVersion: '42' }, items: ITEMS });
  };
  await fc.assert(fc.asyncProperty(cuts, holds), { seed: 1 });
});

it('never takes the start of a list for all of it', async () => {
  for (const length of [...Array(50).keys(), UP_TO_THE_LIST_END.length - 1])
    await expect(read(BODY.subarray(0, length))).rejects.toThrow('the list ends early');
  await expect(read(Buffer.from('{"kind":"PodList"}'))).rejects.toThrow('it is not protobuf');
});
