import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { FactIndex } from '@/lib/evidence/fact-index';
import { parseFiles } from '@/lib/parse/files';
import { analyse } from '@/lib/report/analyse';
import { node, NOW } from '@/tests/support/objects';

const END = 'metadata:\n  resourceVersion: "7"\n';
/** As Go marshals a list that a client has fetched: nothing in it names a kind. */
const listOf = (items) =>
  stringify(
    { items: items.map(({ metadata, spec, status }) => ({ metadata, spec, status })) },
    { indentSeq: false, aliasDuplicateObjects: false },
  ) + END;

const nodes = [1, 2].map((n) => node({ name: `t${n}`, ip: `10.0.0.${n}`, podCidrs: [] }));
const NODES = listOf(nodes);
const PODS = listOf([
  {
    metadata: { name: 'kube-scheduler-t1', namespace: 'kube-system' },
    spec: {
      containers: [
        { command: ['/usr/local/bin/kube-scheduler', '--leader-elect=true'], name: 'kube-scheduler' },
      ],
      nodeName: 't1',
    },
    status: { phase: 'Running' },
  },
]);
const LOG = 'E0310 11:00:00.000000 1 kubelet.go:1] "Error getting node" err="node \\"t1\\" not found"\n';

async function read(files: Record<string, string>) {
  const evidence = await parseFiles(
    Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) })),
  );
  const report = analyse(evidence, { now: new Date(NOW) });
  return { ...evidence, report, facts: FactIndex.of(evidence), names: report.nodes.map(({ name }) => name) };
}

it.each([
  ['kubernetesResources', 'service-logs/', 'resources'],
  ['cluster/kubernetesResources', '', 'talosResources'],
])("reads Talos's support bundle with %s", async (objects, logs, resources) => {
  const log = `10.0.0.1/${logs}kubelet.log`;
  const { names, sources, facts, observations } = await read({
    [`${objects}/nodes.yaml`]: NODES,
    [`${objects}/systemPods.yaml`]: PODS,
    [log]: LOG,
    [`10.0.0.1/${resources}/etcfilespecs.files.talos.dev.yaml`]: 'spec:\n  contents: |\n    [plugins]\n',
  });
  expect(names).toEqual(['t1', 't2']);
  expect(facts.wholeListing('node')).toBeTruthy();
  expect(facts.all('pod')).toHaveLength(1);
  expect(observations.find(({ origin }) => origin.source === log)?.origin.host).toBe('10.0.0.1');
  expect(sources.flatMap(({ problems }) => problems)).toMatchObject([
    { message: 'Plumbline has no use for 1 file of the support bundle.' },
  ]);
});

it('makes no machine of a folder of lists that name no kind', async () => {
  const { names, facts } = await read({ 'saved/a.yaml': NODES, 'saved/b.yaml': PODS });
  expect(names).toEqual(['t1', 't2']);
  expect(facts.all('pod')).toHaveLength(1);
});

it.each(['', 'apiVersion: v1\n'])(
  'takes any field after the items for the end of a list: %j',
  async (head) => {
    const closed = await read({ 'a.yaml': head + NODES });
    expect([closed.sources[0].state, closed.names]).toEqual(['ok', ['t1', 't2']]);
    const cut = await read({ 'a.yaml': head + NODES.replace(END, '') });
    expect([cut.sources[0].state, cut.names]).toEqual(['partial', ['t1']]);
  },
);

it('names an early k0s by the version of its kubelets', async () => {
  const early = structuredClone(nodes[0]);
  early.status.nodeInfo.kubeletVersion = 'v1.20.4-k0s1';
  expect((await read({ 'a.yaml': listOf([early]) })).report.cluster.installer).toBe('k0s');
});

it('asks for proof that the folder of a list of Nodes is a machine, even if the list may not be whole', async () => {
  const namesWith = async (path, text) => (await read({ 'saved/a.yaml': NODES, [path]: text })).names;
  const setting = 'net.ipv4.ip_forward = 1\n';
  expect(await namesWith('saved/b.txt', setting)).toEqual(['t1', 't2']);
  expect(await namesWith('t3/b.txt', setting)).toContain('t3');
  expect(await namesWith('saved/ip.txt', '2: eth0    inet 10.0.0.3/24 scope global eth0\n')).toHaveLength(3);
});
