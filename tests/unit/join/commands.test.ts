import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { cleanUpSteps, joinCommands } from '@/lib/join/commands';
import { joinEndpoint } from '@/lib/join/endpoint';
import { observed } from '@/tests/support/diagnose';
import { evidenceOf } from '@/tests/support/paste';
import { toK3s } from '@/tests/unit/checks/etcd/evidence';
import {
  atVersion,
  CA_HASH,
  clusterInfo,
  editKubeadmConfig,
  links,
  MASTER,
  nic,
  reportOf,
  sceneOf,
  type Scene,
} from './scene';

const TOKEN = {
  value: 'abcdef.0123456789abcdef',
  ttlSeconds: 900,
  managed: true,
  certificateKey: 'cd'.repeat(32),
};
const JOIN = `sudo kubeadm join 192.168.56.10:6443 --token ${TOKEN.value} --discovery-token-ca-cert-hash ${CA_HASH}`;
const TWO_NICS = reportOf(links(nic('eth0', '10.0.2.15'), nic('eth1', '192.168.56.40')));

/** It runs nothing: it shows the config file that kubeadm would get, and fails. */
const FAKE_SUDO = `sudo() {
  [ $1 = kubeadm ] || { echo "kind: ClusterConfiguration"; return; }
  for file; do :; done
  stat -c %a $file; cat $file; return 7
}`;

const commands = (scene: Scene = {}, report?: string, token = TOKEN) =>
  joinCommands({ ...sceneOf(scene), host: report ? evidenceOf(report) : null, token });

function configGivenBy(command = '') {
  const folder = mkdtempSync(path.join(tmpdir(), 'join-'));
  const { stdout, status } = spawnSync('sh', ['-c', `${FAKE_SUDO}\n${command}`], {
    encoding: 'utf8',
    env: { ...process.env, TMPDIR: folder },
  });
  const left = readdirSync(folder);
  rmSync(folder, { recursive: true });
  expect({ mode: stdout.slice(0, 3), status, left }).toEqual({ mode: '600', status: 7, left: [] });
  return stdout.slice(4);
}

describe("kubeadm's commands", () => {
  it.each<[string, Scene, string | undefined, string]>([
    ['a host of that name', {}, reportOf(), ''],
    ['no report', {}, undefined, ' --node-name new-1'],
    ['another hostname', {}, reportOf({}, 'new-1.example.org'), ' --node-name new-1'],
    ["Docker's bridge", {}, reportOf(links(nic('eth0', '192.168.56.40'), nic('docker0', '172.17.0.1'))), ''],
    [
      'two runtimes',
      {},
      reportOf({ 'ps -eo args': 'COMMAND\n/usr/bin/crio\n/usr/bin/containerd' }),
      ' --cri-socket unix:///var/run/containerd/containerd.sock',
    ],
    [
      'two CAs',
      { setup: clusterInfo({ caHashes: [CA_HASH, 'sha256:01'] }) },
      reportOf(),
      ' --discovery-token-ca-cert-hash sha256:01',
    ],
    [
      'a master on another port',
      {
        newcomer: { role: 'control-plane' },
        more: [observed('apiServer', { ip: '192.168.56.11', port: 8443 })],
      },
      reportOf(),
      ` --control-plane --certificate-key ${TOKEN.certificateKey} --apiserver-advertise-address 192.168.56.40 --apiserver-bind-port 8443`,
    ],
  ])('need only flags for %s', (_, scene, report, flags) => {
    expect(commands(scene, report).join).toMatchObject({ on: 'new-1', command: JOIN + flags });
  });

  it.each([
    ['v1.21.14', 'v1beta2', { 'node-ip': '192.168.56.40' }],
    ['v1.22.0', 'v1beta3', { 'node-ip': '192.168.56.40' }],
    ['v1.30.9', 'v1beta3', { 'node-ip': '192.168.56.40' }],
    ['v1.31.0', 'v1beta4', [{ name: 'node-ip', value: '192.168.56.40' }]],
  ])('give %s a private file in %s, and remove it', (version, api, kubeletExtraArgs) => {
    const { join } = commands(
      { newcomer: { name: 'no', role: 'control-plane' }, change: atVersion(version) },
      TWO_NICS,
    );
    expect(parse(configGivenBy(join.command), { version: '1.1' })).toEqual({
      apiVersion: `kubeadm.k8s.io/${api}`,
      kind: 'JoinConfiguration',
      discovery: {
        bootstrapToken: {
          apiServerEndpoint: '192.168.56.10:6443',
          token: TOKEN.value,
          caCertHashes: [CA_HASH],
        },
      },
      nodeRegistration: { name: 'no', kubeletExtraArgs },
      controlPlane: {
        certificateKey: TOKEN.certificateKey,
        localAPIEndpoint: { advertiseAddress: '192.168.56.40' },
      },
    });
  });

  it.each([
    ['an address off the default route', {}, reportOf({ 'ip route': 'default dev ppp0' })],
    ['an IPv6 address', { address: 'fd00::40' }, undefined],
  ])('use a file for %s', (_, newcomer, report) => {
    expect(commands({ newcomer }, report).join.command).toContain('node-ip');
  });

  it('have a working master make the token and upload the certificates', () => {
    expect(commands().before).toEqual([]);
    expect(
      commands({ newcomer: { ...MASTER, replaces: 'cp-1' } }, undefined, { ...TOKEN, managed: false }).before,
    ).toMatchObject([
      {
        on: 'cp-2',
        command: `sudo kubeadm token create ${TOKEN.value} --ttl 900s --description 'Join of cp-4'`,
      },
      {
        on: 'cp-2',
        command: `sudo kubeadm init phase upload-certs --upload-certs --certificate-key ${TOKEN.certificateKey}`,
      },
    ]);
  });

  it("upload an external etcd's certificates with the cluster's config", () => {
    const [upload] = commands({ newcomer: MASTER, shape: { stackedEtcd: false } }).before;
    expect(parseAllDocuments(configGivenBy(upload.command)).map((one) => one.toJS())).toMatchObject([
      { kind: 'InitConfiguration', certificateKey: TOKEN.certificateKey },
      { kind: 'ClusterConfiguration' },
    ]);
  });

  it('pin the CA even when it could not be read', () => {
    const { before, join } = commands({ setup: { clusterInfo: undefined } });
    expect(before[0].command).toContain('/etc/kubernetes/pki/ca.crt');
    expect(join.command).toContain('--discovery-token-ca-cert-hash sha256:CA_HASH');
  });

  it.each([
    ['lb.example.org', 'lb.example.org:6443'],
    ['"[fd00::10]:8443"', '[fd00::10]:8443'],
    ['lb.example.org:443', 'lb.example.org:443'],
  ])('name %s as %s', (written, named) => {
    const change = (cluster) => editKubeadmConfig(cluster, /192.168.56.10:6443/, written);
    expect(joinEndpoint(sceneOf({ change }))).toBe(named);
  });

  it.each([
    [{ managed: false, state: 'signed' }, 1],
    [{ managed: false, state: 'gone' }, 0],
    [{ managed: true, state: 'signed' }, 0],
    [{ managed: true, state: 'signed', deleteError: 'Forbidden.' }, 1],
  ] as const)('clean up after the token %j', (state, steps) => {
    const token = { id: 'abcdef', issuedAt: '', expiresAt: '', ...state };
    expect(cleanUpSteps({ ...sceneOf(), token })).toMatchObject(
      Array(steps).fill({ on: 'cp-1', command: 'sudo kubeadm token delete abcdef' }),
    );
  });
});

describe("kubespray's commands", () => {
  it.each([
    ['worker', 'v1.34.3', '[kube_node]\nnew-1', 'scale.yml --limit=new-1'],
    ['worker', 'v1.19.7', '[kube-node]\nnew-1', 'scale.yml --limit=new-1'],
    [
      'control-plane',
      'v1.34.3',
      '[kube_control_plane]\nnew-1\n\n[etcd]\nnew-1',
      'cluster.yml -e ignore_assert_errors=yes',
    ],
  ] as const)('add a %s to %s', (role, version, groups, playbook) => {
    const { before, join } = commands({
      newcomer: { method: 'kubespray', role },
      change: atVersion(version),
    });
    expect(before[0].command).toBe(`[all]\nnew-1 ansible_host=192.168.56.40 ip=192.168.56.40\n\n${groups}`);
    expect(join.command).toBe(`ansible-playbook -i inventory/mycluster/inventory.ini --become ${playbook}`);
  });
});

describe("k3s's and RKE2's commands", () => {
  const rancher = (method, role, version: string) =>
    commands({
      newcomer: { method, role },
      change(cluster) {
        toK3s(cluster);
        atVersion(version)(cluster);
        const args = [
          'server',
          '--cluster-init',
          '--cluster-cidr',
          '10.50.0.0/16',
          '--node-ip',
          '192.168.56.11',
        ];
        cluster.node('cp-1').metadata.annotations = { [`${method}.io/node-args`]: JSON.stringify(args) };
      },
    }).join.command;

  it.each([
    ['worker', 'agent', ''],
    ['control-plane', 'server', " 'cluster-cidr: 10.50.0.0/16'"],
  ])('join a k3s %s', (role, mode, critical) => {
    expect(rancher('k3s', role, 'v1.30.4+k3s1')).toBe(
      [
        'sudo mkdir -p /etc/rancher/k3s/config.yaml.d &&',
        `printf '%s\\n' 'server: https://192.168.56.11:6443' 'token-file: /etc/rancher/k3s/join-token' 'node-name: new-1' 'node-ip: 192.168.56.40'${critical} | sudo tee /etc/rancher/k3s/config.yaml.d/50-join.yaml &&`,
        `curl -sfL https://get.k3s.io | sudo env INSTALL_K3S_VERSION=v1.30.4+k3s1 sh -s - ${mode}`,
      ].join('\n'),
    );
  });

  it('join an RKE2 server on port 9345', () => {
    const [, config, install, start] = rancher('rke2', 'control-plane', 'v1.30.4+rke2r1').split('\n');
    expect(parse(spawnSync('sh', ['-c', config.split(' | ')[0]], { encoding: 'utf8' }).stdout)).toEqual({
      server: 'https://192.168.56.11:9345',
      'token-file': '/etc/rancher/rke2/join-token',
      'node-name': 'new-1',
      'node-ip': '192.168.56.40',
      'cluster-cidr': '10.50.0.0/16',
    });
    expect(install).toContain('INSTALL_RKE2_VERSION=v1.30.4+rke2r1 INSTALL_RKE2_TYPE=server');
    expect(start).toBe('sudo systemctl enable --now rke2-server.service');
  });
});
