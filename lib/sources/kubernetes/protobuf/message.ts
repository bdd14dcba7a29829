import protobuf, { type Reader } from 'protobufjs/minimal.js';

type Json = Record<string, unknown>;

/** Reads one field's value into the object, under the name and in the form that the API's JSON gives it. */
export type Field = (reader: Reader, into: Json) => void;

/** By field number. The rest are skipped unread. */
export type Message = Record<number, Field>;

function readUntil(reader: Reader, end: number, message: Message): Json {
  const object: Json = {};
  while (reader.pos < end) {
    const tag = reader.uint32();
    const field = message[tag >>> 3];
    if (field) field(reader, object);
    else reader.skipType(tag & 7);
  }
  return object;
}

function readNested(reader: Reader, message: Message): Json {
  const length = reader.uint32();
  return readUntil(reader, reader.pos + length, message);
}

export const decode = (bytes: Buffer, message: Message): Json =>
  readUntil(protobuf.Reader.create(bytes), bytes.length, message);

const single =
  (read: (reader: Reader) => unknown) =>
  (name: string): Field =>
  (reader, into) =>
    (into[name] = read(reader));

const repeated =
  (name: string, read: (reader: Reader) => unknown): Field =>
  (reader, into) =>
    ((into[name] ??= []) as unknown[]).push(read(reader));

/** Protobuf has an empty string where JSON leaves the field out. */
export const text = single((reader) => reader.string() || undefined);

export const flag = single((reader) => reader.bool());

export const integer = single((reader) => reader.int32());

/** 32 bits of seconds reach the year 2106. */
const TIME: Message = { 1: single((reader) => reader.uint32())('seconds') };

export const time = single((reader) => {
  const { seconds } = readNested(reader, TIME);
  return typeof seconds === 'number'
    ? new Date(seconds * 1000).toISOString().replace('.000Z', 'Z')
    : undefined;
});

export const object = (name: string, message: Message) =>
  single((reader) => readNested(reader, message))(name);

export const objects = (name: string, message: Message) =>
  repeated(name, (reader) => readNested(reader, message));

export const texts = (name: string) => repeated(name, (reader) => reader.string());

const ENTRY: Message = { 1: text('key'), 2: text('value') };

export const textMap =
  (name: string): Field =>
  (reader, into) => {
    const { key, value = '' } = readNested(reader, ENTRY);
    ((into[name] ??= {}) as Json)[String(key)] = value;
  };
