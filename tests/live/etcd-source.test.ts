import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FactIndex } from '@/lib/evidence/fact-index';
import { readEtcd } from '@/lib/sources/etcd/read-etcd';
import type { EtcdTarget } from '@/lib/sources/target';
import { makeAuthority, startEtcdLab, type EtcdLab } from '@/tests/lab/etcd-lab';
import { freePorts } from '@/tests/lab/lab';

async function read(target: EtcdTarget) {
  const evidence = await readEtcd(target);
  const { state, problems } = evidence.sources[0] ?? expect.unreachable();
  return { evidence, state, problems, facts: new FactIndex(evidence) };
}

async function listen(server: net.Server, scheme = 'http') {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function ownLab(options: Parameters<typeof startEtcdLab>[0]) {
  const lab = await startEtcdLab(options);
  onTestFinished(lab.down);
  return lab;
}

const CONFIG = '{"Network":"10.5.0.0/16","Backend":{"Type":"vxlan"}}';
const lease = (ip: string) =>
  JSON.stringify({ PublicIP: ip, BackendType: 'vxlan', BackendData: { VtepMAC: 'AA:00:00:00:00:01' } });

describe('three members with mutual TLS', () => {
  let lab: EtcdLab;
  beforeAll(async () => {
    lab = await startEtcdLab({ size: 3, flags: { 'enable-v2': 'true' } });
  });
  afterAll(() => lab.down());

  test('gives the members and ids that etcdctl gives, one leader, and sizes', async () => {
    const { state, facts } = await read(lab.target);
    const listed = (await lab.etcdctl('member', 'list')).trim().split('\n');
    const rows = facts
      .all('etcdMember')
      .map((m) => [m.id, 'started', m.name, m.peerUrls, m.clientUrls, m.learner].join(', '));
    expect(state).toBe('ok');
    expect(rows).toEqual(listed);
    const endpoints = facts.all('etcdEndpoint');
    expect(endpoints.filter(({ memberId, leaderId }) => memberId === leaderId)).toHaveLength(1);
    for (const { dbSize } of endpoints) expect(dbSize).toBeGreaterThan(0);
    expect(facts.all('etcdAlarm')).toEqual([]);
    expect(facts.wholeListing('etcdAlarm')).toBeDefined();
  });

  test('dials only the configured endpoint, however it is typed', async () => {
    const bare = lab.clientUrl(2).replace('https://', '');
    const { state, facts } = await read({ ...lab.target, endpoints: [` ${bare}`, `${lab.clientUrl(2)}/`] });
    expect(state).toBe('ok');
    expect(facts.all('etcdEndpoint').map(({ endpoint }) => endpoint)).toEqual([lab.clientUrl(2)]);
    expect(facts.all('etcdMember')).toHaveLength(3);
  });

  test("reads flannel's keys from both stores and every prefix", async () => {
    await lab.etcdctlV2('set', '/atomic.io/network/config', CONFIG);
    await lab.etcdctlV2('set', '/atomic.io/network/subnets/10.5.1.0-24', lease('192.168.0.1'));
    await lab.etcdctl('put', '/my net/config', CONFIG);
    await lab.etcdctl('put', '/my net/subnets/10.5.2.0-24', lease('192.168.0.2'));
    await lab.etcdctl('put', '/my net/subnets-old/10.5.3.0-24', lease('192.168.0.3'));
    const { state, facts } = await read({ ...lab.target, flannelPrefix: '/my net/' });
    expect(state).toBe('ok');
    expect(facts.all('flannelConfig')).toMatchObject([
      { store: 'etcd-v3', location: '/my net', networks: ['10.5.0.0/16'], backend: 'vxlan' },
      { store: 'etcd-v2', location: '/atomic.io/network' },
    ]);
    expect(facts.all('flannelLease')).toMatchObject([
      { store: 'etcd-v3', subnets: ['10.5.2.0/24'], publicIp: '192.168.0.2', vtepMac: 'aa:00:00:00:00:01' },
      { store: 'etcd-v2', subnets: ['10.5.1.0/24'], publicIp: '192.168.0.1' },
    ]);
    expect(facts.all('flannelLookup').filter(({ configured }) => configured)).toMatchObject([
      { store: 'etcd-v3', hasConfig: true },
      { store: 'etcd-v2', hasConfig: false },
    ]);
  });

  test('names each malformed key, and keeps the others', async () => {
    await lab.etcdctl('put', '/bad/config', '{Network: 10.5.0.0/16}');
    await lab.etcdctl('put', '/bad/subnets/10.5.1.0-24', lease('not an address'));
    await lab.etcdctl('put', '/bad/subnets/10.5.2.0-24', lease('192.168.0.2'));
    await lab.etcdctl('put', '/bad/subnets/notes', '{}');
    const { state, problems, facts } = await read({ ...lab.target, flannelPrefix: '/bad' });
    expect(state).toBe('partial');
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^\/bad\/config: .* not valid JSON/),
      expect.stringMatching(/10\.5\.1\.0-24: .*PublicIP must be an address/),
      expect.stringMatching(/notes: .*does not name a subnet/),
    ]);
    const leases = facts.all('flannelLease').filter(({ prefix }) => prefix === '/bad');
    expect(leases.map(({ publicIp }) => publicIp)).toEqual([undefined, '192.168.0.2']);
    expect(facts.one('flannelLookup')).toMatchObject({ prefix: '/bad', hasConfig: true });
  });

  test.each(['/registry', '/registry/secrets/', '//x/../registry', 'registry'])(
    'never reads %s',
    async (prefix) => {
      await lab.etcdctl('put', '/registry/config', '{"Network":"10.99.0.0/16"}');
      const { evidence, problems } = await read({ ...lab.target, flannelPrefix: prefix });
      expect(problems).toMatchObject([{ code: 'configuration' }]);
      expect(JSON.stringify(evidence.observations)).not.toMatch(/registry|10\.99/);
    },
  );

  test('shows the rest beside a dead port, a silent server and a web server', async () => {
    const others = [
      `https://127.0.0.1:${await freePorts()}`,
      await listen(
        net.createServer((socket) => socket.resume()),
        'https',
      ),
      await listen(http.createServer((_request, response) => response.end('hello'))),
      'unix:///run/etcd.sock',
    ];
    const { state, problems, facts } = await read({
      ...lab.target,
      endpoints: [...others, lab.clientUrl(1)],
    });
    expect(state).toBe('partial');
    expect(problems.map(({ code }) => code)).toEqual(['configuration', 'refused', 'timeout', 'malformed']);
    expect(facts.all('etcdMember')).toHaveLength(3);
  });

  const stranger = () => makeAuthority(lab.dir, 'other-ca');
  const mistakes: [string, () => Promise<Partial<EtcdTarget>>, string, RegExp][] = [
    ['a wrong CA', async () => ({ caFile: (await stranger()).caFile }), 'wrong-ca', /not signed by the CA/],
    [
      'no client certificate',
      async () => ({ certFile: undefined, keyFile: undefined }),
      'credential-refused',
      /none is configured/,
    ],
    [
      "another CA's client",
      async () => (await stranger()).issue('guest'),
      'credential-refused',
      /its own CA/,
    ],
    ['an expired client', () => lab.issue('old', { days: -1 }), 'credential-expired', /expired on \d{4}-/],
    ['a certificate alone', async () => ({ keyFile: undefined }), 'configuration', /without its key/],
    [
      'a missing key',
      async () => ({ keyFile: path.join(lab.dir, 'no.key') }),
      'configuration',
      /no\.key does not/,
    ],
    ['a folder as the key', async () => ({ keyFile: lab.dir }), 'configuration', /is a folder/],
    [
      'the key of another certificate',
      async () => ({ keyFile: (await lab.issue('spare')).keyFile }),
      'configuration',
      /cannot be used with/,
    ],
    [
      'an empty CA file',
      async () => {
        const caFile = path.join(lab.dir, 'empty.crt');
        await writeFile(caFile, '');
        return { caFile };
      },
      'configuration',
      /holds no PEM/,
    ],
    [
      'http against https',
      async () => ({ endpoints: [lab.clientUrl(1).replace('https', 'http')] }),
      'configuration',
      /expects TLS/,
    ],
    [
      'the peer port',
      async () => ({ endpoints: [lab.peerUrl(1)] }),
      'malformed',
      /not as an etcd client port/,
    ],
  ];
  test.each(mistakes)('fails on %s, and says so', async (_name, change, code, message) => {
    const { state, problems } = await read({ ...lab.target, ...(await change()) });
    expect(state).toBe('failed');
    expect(problems.length).toBeGreaterThan(0);
    for (const problem of problems)
      expect(problem).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test('still gives members, status and leases without quorum', async () => {
    await lab.etcdctl('put', '/kept/subnets/10.5.9.0-24', lease('192.168.0.9'));
    await lab.healthy();
    await Promise.all([lab.stop(2), lab.stop(3)]);
    const { state, problems, facts } = await read({ ...lab.target, flannelPrefix: '/kept' });
    expect(state).toBe('partial');
    expect(problems.map(({ code }) => code)).toEqual(['refused', 'refused']);
    expect(facts.all('etcdMember')).toHaveLength(3);
    expect(facts.one('etcdEndpoint')).toMatchObject({ leaderId: null });
    expect(facts.one('flannelLease')).toMatchObject({ publicIp: '192.168.0.9' });
  });
});

describe('other ways of serving', () => {
  /** Passes on the connections of one HTTP version, and hangs up on the rest. */
  const onlyPassing = (wanted: 'grpc' | 'http/1', to: string) =>
    net.createServer((socket) => {
      socket.on('error', () => {});
      socket.once('data', (first) => {
        if (first.includes('PRI * HTTP/2') !== (wanted === 'grpc')) return socket.destroy();
        const etcd = net.connect(Number(new URL(to).port), '127.0.0.1').on('error', () => {});
        etcd.write(first);
        socket.pipe(etcd).pipe(socket);
      });
    });

  test('reads a member whose JSON gateway and v2 API are off', async () => {
    const lab = await ownLab({ tls: false });
    await lab.stop(1);
    await lab.startFromFile(1);
    await lab.healthy();
    await lab.etcdctl('put', '/coreos.com/network/config', CONFIG);
    const gateway = await fetch(`${lab.clientUrl(1)}/v3/maintenance/status`, { method: 'POST', body: '{}' });
    expect(gateway.status).toBe(404);

    const { state, facts } = await read(lab.target);
    expect(state).toBe('ok');
    expect(facts.all('flannelConfig')).toHaveLength(1);
    expect(facts.all('flannelLookup').map(({ store }) => store)).not.toContain('etcd-v2');
  });

  test.each([
    ['grpc', 'etcd-v3'],
    ['http/1', 'etcd-v2'],
  ] as const)('reads a port that speaks only %s', async (protocol, store) => {
    const lab = await ownLab({ tls: false, flags: { 'enable-v2': 'true' } });
    await lab.etcdctl('put', '/coreos.com/network/config', CONFIG);
    await lab.etcdctlV2('set', '/coreos.com/network/config', CONFIG);
    const { clusterId, memberId } = (await read(lab.target)).facts.one('etcdEndpoint') ?? {};

    const { state, facts } = await read({
      endpoints: [await listen(onlyPassing(protocol, lab.clientUrl(1)))],
    });
    expect(state).toBe('ok');
    expect(facts.one('etcdEndpoint')).toMatchObject({ clusterId, memberId, leaderId: memberId });
    expect(facts.all('etcdMember')).toMatchObject([{ name: 'm1', id: memberId }]);
    expect(facts.all('flannelConfig')).toMatchObject([{ store }]);
  });

  test('names https against http', async () => {
    const lab = await ownLab({ tls: false });
    const { problems } = await read({ endpoints: [lab.clientUrl(1).replace('http', 'https')] });
    expect(problems).toMatchObject([{ code: 'not-tls' }]);
  });

  test("with etcd's own authentication, reads what the certificate's user may", async () => {
    const lab = await ownLab({});
    await lab.etcdctl('put', '/coreos.com/network/config', CONFIG);
    await lab.etcdctl('user', 'add', 'root:unused');
    await lab.etcdctl('auth', 'enable');
    const asRoot = await read(lab.target);
    expect(asRoot.state).toBe('ok');
    expect(asRoot.facts.all('flannelConfig')).toHaveLength(1);

    const { state, problems, facts } = await read({ ...lab.target, ...(await lab.issue('nobody')) });
    expect(state).toBe('partial');
    expect(problems[0]).toMatchObject({ code: 'forbidden', subject: '/coreos.com/network' });
    expect(facts.all('etcdMember')).toHaveLength(1);
    expect(facts.all('flannelLookup')).toEqual([]);
  });
});
