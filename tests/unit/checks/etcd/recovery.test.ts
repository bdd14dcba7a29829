import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, it, onTestFinished } from 'vitest';
import { backUpCluster } from '@/lib/fixes/backup';
import { reRegister } from '@/lib/fixes/nodes';
import { buildTopology } from '@/lib/topology/topology';
import { diagnosePaste, evidenceOf } from '@/tests/support/paste';
import { carryOnAlone } from '@/lib/fixes/etcd/one-member';
import { serviceStep } from '@/lib/fixes/etcd/installation';

const on = (host: string, command: string, ...output: string[]) =>
  `root@${host}:~# ${command}\n${output.join('\n')}\n`;
const topologyOf = (...texts: string[]) => buildTopology(evidenceOf(texts.join('')));
const stepsOf = (check: string, ...texts: string[]) =>
  diagnosePaste(texts.join('')).findings.find((each) => each.check === check)?.fix.steps ?? [];
const script = (steps) => steps.map(({ on = '', command = '' }) => `${on}$ ${command}`).join('\n');

/** Each pattern matches a later step than the one before it. */
function expectInOrder(steps, ...patterns: RegExp[]) {
  let rest = steps;
  for (const pattern of patterns) {
    const at = rest.findIndex((step) => pattern.test(script([step])));
    expect(at, `${pattern} in\n${script(rest)}`).toBeGreaterThanOrEqual(0);
    rest = rest.slice(at + 1);
  }
  const harmful = steps.findIndex(({ harm }) => harm);
  if (harmful >= 0) expect(steps.slice(0, harmful).some(({ backup }) => backup)).toBe(true);
}

/** The Nodes s1, s2.., each started with these flags. */
function servers(program: string, flags: string[][], { etcd = true } = {}) {
  const items = flags.map((args, index) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name: `s${index + 1}`,
      labels: {
        'node-role.kubernetes.io/control-plane': 'true',
        ...(etcd && { 'node-role.kubernetes.io/etcd': 'true' }),
      },
      annotations: { [`${program}.io/node-args`]: JSON.stringify(['server', ...args]) },
    },
    status: { addresses: [{ type: 'InternalIP', address: `10.0.0.1${index + 1}` }] },
  }));
  return on('laptop', 'kubectl get nodes -o json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}

const config = (program: string, ...lines: string[]) =>
  on('s1', `cat /etc/rancher/${program}/config.yaml`, ...lines);
const etcdLog = (host: string, fields: object) =>
  on(
    host,
    `tail /var/log/pods/kube-system_etcd-${host}_0123456789abcdef0123456789abcdef/etcd/0.log`,
    JSON.stringify({ ts: '2026-03-11T08:00:00.000Z', caller: 'etcdserver/server.go:515', ...fields }),
  );
const damaged = (host: string) =>
  etcdLog(host, {
    level: 'panic',
    msg: 'failed to recover v3 backend from snapshot',
    error: "failed to find database snapshot file (snap: snapshot file doesn't exist)",
  });
const masters = (...names: string[]) =>
  on(
    'laptop',
    'kubectl get nodes',
    'NAME   STATUS   ROLES           AGE   VERSION',
    ...names.map((name) => `${name}    Ready    control-plane   20d   v1.34.3`),
  );
const manifest = (host: string, version: string) =>
  on(
    host,
    'cat /etc/kubernetes/manifests/etcd.yaml',
    'apiVersion: v1\nkind: Pod\nmetadata: {name: etcd, namespace: kube-system}\nspec:\n  containers:',
    `  - name: etcd\n    image: registry.k8s.io/etcd:${version}-0\n    command:\n    - etcd\n    - --name=${host}`,
    `    - --initial-advertise-peer-urls=https://10.0.0.${host.at(-1)}:2380`,
  );

describe('the backup of a cluster', () => {
  it.each([
    ['k3s on etcd', servers('k3s', [['--cluster-init']]), /^s1\$ sudo k3s etcd-snapshot save$/],
    ['RKE2', servers('rke2', [[]]), /^s1\$ sudo rke2 etcd-snapshot save$/],
    [
      'k3s on SQLite',
      servers('k3s', [['--data-dir', '/srv/k3s']], { etcd: false }),
      /^s1\$ sudo systemctl stop k3s && sudo cp -a \/srv\/k3s\/server\/db\/\. .* && sudo systemctl start k3s$/,
    ],
    ['k3s on an unknown datastore', config('k3s', 'node-ip: 10.0.0.11'), /find .*state\.db[^]*cp -a/],
    ['a static pod', masters('cp1') + manifest('cp1', '3.5.21'), /exec .* --cacert .* snapshot save/],
    ['an unknown installer', masters('cp1'), /^cp1\$ ps [^]*etcdctl snapshot save/],
  ])('suits %s', (_, text, commands) => {
    const steps = backUpCluster(topologyOf(text));
    expect(script(steps)).toMatch(commands);
    expect(steps.filter(({ backup }) => backup)).toHaveLength(1);
  });

  it("copies no folder for k3s's external database", () => {
    const text = servers('k3s', [['--datastore-endpoint', 'postgres://db/k3s']], { etcd: false });
    expect(backUpCluster(topologyOf(text))).toEqual([
      { text: expect.stringContaining('datastore-endpoint'), backup: true },
    ]);
  });
});

describe('a server whose address changed', () => {
  const ADDRESSES = on('s1', 'ip -br addr', 'lo UNKNOWN 127.0.0.1/8', 'eth0 UP 10.0.0.77/24');
  const moved = (...texts: string[]) => stepsOf('node-ip-changed', ...texts, ADDRESSES);
  const OLD = 'node-ip: 10.0.0.11';

  it.each([
    ['on SQLite', on('s1', 'ls /var/lib/rancher/k3s/server/db', 'etcd  state.db'), []],
    ['whose datastore is not known', '', [/find .*state\.db/]],
  ])('is never reset %s', (_, listing, finds) => {
    const steps = moved(config('k3s', OLD, 'tls-san: [a.example]'), listing);
    expectInOrder(steps, /grep .*10\.0\.0\.11/, ...finds, /systemctl restart k3s$/);
    expect(script(steps)).not.toContain('--cluster-reset');
  });

  it('gets its new address, and then a reset, on etcd', () => {
    const steps = moved(config('k3s', OLD, 'cluster-init: true'));
    expectInOrder(steps, /grep .*10\.0\.0\.11/, /cp -a/, /k3s server --cluster-reset && /);
    expect(script(steps)).not.toContain('k3s-agent');
  });

  it('joins again where there are other servers', () => {
    const steps = moved(servers('k3s', [[], [], []]), config('k3s', OLD, 'cluster-init: true'));
    expectInOrder(
      steps,
      /^s2\$ .*snapshot save/,
      /delete node s1/,
      /mv -T .*server\/db /,
      /10\.0\.0\.12:6443/,
    );
    expect(script(steps)).not.toContain('--cluster-reset');
  });
});

describe('a Node that is made anew', () => {
  function stepsFor(text: string) {
    const topology = topologyOf(text);
    return reRegister(topology.machines.nodes.slice(0, 1), topology).steps;
  }

  it.each([
    ['k3s', 6443],
    ['rke2', 9345],
  ])('is pointed at another %s server before it is deleted', (program, port) =>
    expectInOrder(
      stepsFor(servers(program, [[], [], []])),
      /etcd-snapshot save/,
      new RegExp(`^s1.*server: https://10.0.0.12:${port}.*token-file`),
      /delete node s1/,
    ),
  );

  it("is not deleted when it is etcd's only server", () =>
    expect(stepsFor(servers('k3s', [[]]))).toEqual([{ text: expect.stringMatching(/^Do not delete/) }]));
});

describe('carrying on with one member', () => {
  const FLAGS = ['--server', 'https://10.0.0.12:6443', '--node-ip', '10.0.0.11', '--node-name', 's1'];
  const steps = () => carryOnAlone(topologyOf(servers('k3s', [FLAGS, []])), 's1');

  it("repeats the unit's flags but not its server, and empties the others", () =>
    expectInOrder(
      steps(),
      /^s1\$ sudo cp -a/,
      /^s2\$ sudo systemctl stop k3s$/,
      /sed -i/,
      /stop k3s && sudo k3s server --cluster-reset --node-ip=10.0.0.11 --node-name=s1 && sudo systemctl start k3s$/,
      /^s2\$ .*mv -T \/var\/lib\/rancher\/k3s\/server\/db /,
      /^s2\$ .*server: https:\/\/10.0.0.11:6443/,
    ));

  it('takes "server" out of every config file, and of nothing else', () => {
    const folder = mkdtempSync(`${tmpdir()}/plumbline-`);
    onTestFinished(() => rmSync(folder, { recursive: true }));
    mkdirSync(`${folder}/config.yaml.d`);
    const files = {
      'config.yaml': ['server: https://a\ntoken: t\n', '# server: https://a\ntoken: t\n'],
      'config.yaml.d/50-join.yaml': ['"server": "https://a"\n', '# "server": "https://a"\n'],
      'other.yaml': ['server: https://a\n', 'server: https://a\n'],
    };
    for (const [name, [before]] of Object.entries(files)) writeFileSync(`${folder}/${name}`, before);
    const { command = '' } = steps().find(({ text }) => text.startsWith('Take "server:"')) ?? {};
    execFileSync('sh', ['-c', command.replace('sudo ', '').replaceAll('/etc/rancher/k3s', folder)]);
    for (const [name, [, after]] of Object.entries(files))
      expect(readFileSync(`${folder}/${name}`, 'utf8')).toBe(after);
  });

  it("sets and clears the variable for etcd's own unit", () =>
    expectInOrder(
      carryOnAlone(
        topologyOf(on('e1', 'ps -ww -o args= -C etcd', '/usr/bin/etcd --data-dir=/srv/etcd')),
        'e1',
      ),
      /cp -a \/srv\/etcd\/\. /,
      /set-environment ETCD_FORCE_NEW_CLUSTER=true && sudo systemctl restart etcd/,
      /unset-environment/,
    ));
});

describe('a restore', () => {
  const restore = (...texts: string[]) => stepsOf('etcd-data-corrupt', ...texts);

  it.each([
    ['3.4.23', 'etcdctl', false],
    ['3.4.27', 'etcdctl', true],
    ['3.5.9', 'etcdctl', false],
    ['3.5.10', 'etcdctl', true],
    ['3.6.5', 'etcdutl', true],
  ])('of etcd %s uses %s from its image', (version, tool, bumps) => {
    const steps = restore(masters('cp1'), manifest('cp1', version), damaged('cp1'));
    expectInOrder(
      steps,
      /cp -a/,
      new RegExp(`ctr -n k8s.io run .* ${tool} snapshot restore`),
      /mv \/etc\/kubernetes\/manifests\/\*\.yaml[^]*kube-apiserver/,
      /chown -R --reference=\/var\/lib\/etcd /,
      /stopped\/\*\.yaml/,
      /restart kubelet/,
    );
    expect(script(steps).includes('--bump-revision 1000000000 --mark-compacted')).toBe(bumps);
  });

  it('stops every master before any member gets the snapshot, and lists all members', () => {
    const hosts = ['cp1', 'cp2'];
    expectInOrder(
      restore(masters(...hosts), ...hosts.map((host) => manifest(host, '3.6.5') + damaged(host))),
      /^cp2.*--initial-cluster cp1=https:\/\/10.0.0.1:2380,cp2=https:\/\/10.0.0.2:2380 /,
      /^cp2\$ sudo mkdir/,
      /^cp1\$ sudo test -d/,
    );
  });

  it('is not advised while another member has sound files', () => {
    const steps = restore(
      masters('cp1', 'cp2'),
      manifest('cp1', '3.6.5'),
      manifest('cp2', '3.6.5'),
      damaged('cp1'),
    );
    expectInOrder(steps, /^cp2\$ sudo cp -a/, /^cp2.*force-new-cluster/);
    expect(script(steps)).not.toContain('SNAPSHOT');
  });

  it('is made on one RKE2 server, with the others stopped and then emptied', () => {
    const steps = restore(servers('rke2', [[], [], []]), ...['s1', 's2', 's3'].map(damaged));
    expectInOrder(
      steps,
      /^s2\$ sudo rke2-killall.sh$/,
      /^s3\$ sudo rke2-killall.sh$/,
      /^s1.*--cluster-reset-restore-path=SNAPSHOT/,
      /^s2.*mv -T \/var\/lib\/rancher\/rke2\/server\/db /,
      /^s2.*start rke2-server/,
      /^s3.*mv -T/,
    );
    expect(script(steps).match(/restore-path/g)).toHaveLength(1);
  });
});

describe('a full etcd', () => {
  const FULL = etcdLog('s1', { level: 'warn', msg: 'message exceeded backend quota; raising alarm' });

  it("is reached in RKE2's container, and its quota is an etcd-arg", () => {
    const steps = stepsOf('etcd-nospace', config('rke2', 'tls-san: [a.example]'), FULL);
    expectInOrder(steps, /snapshot save/, /compact --physical "\$\(/, /defrag/, /alarm disarm/);
    for (const step of steps.filter(({ command }) => command?.includes('etcdctl')))
      expect(script([step])).toMatch(/^s1.*CRI_CONFIG_FILE=.*rke2\/bin\/crictl exec .*server-client\.key/);
    expect(steps.map(({ text }) => text).join()).toContain('etcd-arg');
  });

  it('fetches etcdctl once on k3s', () => {
    const steps = stepsOf('etcd-nospace', servers('k3s', [[]]), FULL);
    expectInOrder(steps, /^s1\$ command -v etcdctl/, /^s1\$ sudo etcdctl .*snapshot save/);
    expect(script(steps).match(/curl/g)).toHaveLength(1);
  });
});

it("reads the log of RKE2's etcd from its pod", () =>
  expect(serviceStep(topologyOf(servers('rke2', [[]])), 's1', 'logs', '').command).toContain(
    '/var/log/pods/kube-system_etcd-',
  ));
