import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseFile, STREAMED_FROM_BYTES } from '@/lib/parse/file';
import { MAX_OBJECT_BYTES } from '@/lib/parse/limits';
import { readText } from '@/lib/parse/read-text';
import { plainText, plainTextDecoder } from '@/lib/parse/text';
import { TextStream } from '@/lib/parse/text-stream';
import { readPaths } from '@/lib/sources/files';
import { scratchFolder } from '@/tests/lab/kubeconfigs';
import { buildCluster } from '@/tests/support/cluster';

const cluster = buildCluster({ masters: 1, workers: 8 });
const listOf = (items: unknown[], kind = 'List') => ({ apiVersion: 'v1', items, kind, metadata: {} });
const json = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;
const yaml = (value: unknown, indentSeq = false) =>
  stringify(value, { aliasDuplicateObjects: false, indentSeq });
const [nodes, pods] = [listOf(cluster.nodes), listOf(cluster.all('Pod'))];
const untyped = cluster.nodes.map(({ kind, apiVersion, ...rest }) => rest);

const inOnePiece = (text: string) => readText([{ text, firstLine: 1, lists: [] }], 'dump', {});

function streamed(text: string, step: number) {
  const stream = new TextStream();
  for (let at = 0; at < text.length; at += step) stream.push(text.slice(at, at + step));
  const passages = stream.end(true);
  expect(passages.flatMap(({ lists }) => lists)).not.toEqual([]);
  return readText(passages, 'dump', {});
}

function expectTheSame(text: string, step: number) {
  const { observations, problems } = inOnePiece(text);
  const { parts, ...read } = streamed(text, step);
  expect(read).toEqual({ observations, problems });
}

const namesIn = ({ observations }) => observations.flatMap(({ facts }) => facts.map(({ name }) => name));
const NAMES = cluster.nodes.map(({ metadata }) => metadata.name);

describe('a list that is read as a stream', () => {
  it.each([
    ['JSON', json(listOf(cluster.objects))],
    ['JSON on one line', JSON.stringify(nodes) + JSON.stringify(pods)],
    ['YAML', yaml(listOf(cluster.objects))],
    ["yq's indented YAML", yaml(nodes, true)],
    ['appended lists', yaml(nodes) + json(pods) + yaml(listOf(cluster.all('DaemonSet')))],
    [
      "the API's typed list",
      JSON.stringify({ kind: 'NodeList', apiVersion: 'v1', metadata: {}, items: untyped }),
    ],
    ['a typed list that names its kind last', yaml(listOf(untyped, 'NodeList'))],
    ['one page of a list', json({ ...pods, metadata: { continue: 'more' } })],
    ['kinds that are not read', json(listOf([{ kind: 'Secret', metadata: { name: 'a' } }]))],
    [
      'a terminal session',
      `root@cp-1:~# kubectl get pods -A -l a=b -o json\n${json(pods)}root@cp-1:~# uname -r\n6.1.0\n` +
        `root@cp-1:~# kubectl get nodes -o yaml\nWarning: old\n${yaml(nodes)}root@w2:~# hostname\nw2\n`,
    ],
  ])('gives the facts and lines of %s', (_, text) => {
    for (const step of [97, 10_000, text.length]) expectTheSame(text, step);
  });

  it('gives the same wherever it is cut off', () => {
    for (const text of [json(nodes), JSON.stringify(nodes), yaml(nodes)]) {
      const property = fc.property(fc.integer({ min: 100, max: text.length - 40 }), (end) => {
        expectTheSame(text.slice(0, end), 3000);
        const { observations, problems } = inOnePiece(text.slice(0, end));
        expect(problems).toHaveLength(1);
        expect(observations.filter(({ whole }) => whole)).toEqual([]);
      });
      fc.assert(property, { seed: 1, numRuns: 25 });
    }
  });

  it.each([
    ['a lost quote', json(nodes).replace('"name": "worker-3"', '"name": "worker-3')],
    ['a lost brace', json(nodes).replace(/("name": "worker-3",[^]*?\n +)\}/, '$1')],
    ['bad indentation', yaml(nodes).replace('    name: worker-3', '   name: worker-3')],
  ])('loses only the item with %s, and names its line', (_, text) => {
    expectTheSame(text, 1000);
    const read = streamed(text, 1000);
    expect(namesIn(read)).toEqual(NAMES.filter((name) => name !== 'worker-3'));
    expect(read.observations).toMatchObject([{ whole: false }]);
    expect(read.problems).toMatchObject([{ message: expect.stringMatching(/\(line \d+.*8 objects of/) }]);
  });

  it('holds no more than one object', () => {
    const huge = { ...cluster.nodes[0], note: 'x'.repeat(MAX_OBJECT_BYTES + 2 ** 23) };
    const read = streamed(json(listOf([huge, ...cluster.nodes.slice(1)])), 2 ** 23 + 2 ** 22);
    expect(namesIn(read)).toEqual(NAMES.slice(1));
    expect(read.problems[0].message).toContain('an object larger than 16 MiB on line 4');
  });
});

it('decodes the same wherever the bytes are cut', () => {
  const text = '\uFEFFa\r\r\n\x1b[1;34mé€\x1b[0m\r\nb';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le')]) {
    const decode = plainTextDecoder(bytes);
    expect([...bytes].map((byte) => decode(Uint8Array.of(byte))).join('') + decode()).toBe(plainText(text));
  }
});

describe('a large file', () => {
  const padded = cluster.nodes.map((node) => ({ ...node, note: 'x'.repeat(STREAMED_FROM_BYTES / 6) }));
  const text = json(listOf(padded));

  it('is read from disk, gzipped or not, as it is from memory', async () => {
    const { write } = scratchFolder();
    const expected = inOnePiece(text);
    expect(parseFile('dump', Buffer.from(text)).observations).toEqual(expected.observations);
    for (const content of [text, gzipSync(text)]) {
      const { sources, observations } = await readPaths([write('dump', content)]);
      expect(sources).toMatchObject([
        { state: 'ok', parts: [{ formats: ['Kubernetes objects'], unread: [] }] },
      ]);
      expect(observations.map(({ facts }) => facts)).toEqual([expected.observations[0].facts]);
    }
  });

  it('keeps the objects before the place where gzip breaks off, and no table', async () => {
    const { write } = scratchFolder();
    const half = (content: string) => gzipSync(content).subarray(0, gzipSync(content).length / 2);
    const table = NAMES.map((name) => `${name} Ready <none> 5d v1.30.0\n`).join('');
    const { sources, observations } = await readPaths([
      write('a.gz', half(text)),
      write('b.gz', half(table)),
    ]);
    expect(sources.map(({ state, problems }) => `${state}: ${problems[0].message}`)).toEqual([
      'partial: a.gz is damaged, encrypted or cut short.',
      'failed: b.gz is damaged, encrypted or cut short.',
    ]);
    expect(observations).toMatchObject([{ whole: false }]);
    expect(namesIn({ observations })).toContain('cp-1');
  });
});
