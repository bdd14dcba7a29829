import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { loadSettings, type ClusterOptions } from '@/lib/config/settings';
import { kubeconfigText, scratchFolder } from '@/tests/lab/kubeconfigs';

// Any file that exists will do for the pod's token.
vi.mock('@/lib/sources/kubernetes/service-account', () => ({
  SERVICE_ACCOUNT: { tokenFile: process.execPath },
}));

const kubeconfig = (name: string) => kubeconfigText({ server: 'https://a.invalid' }, {}, name);

function twoContexts() {
  const scratch = scratchFolder();
  const files = ['prod', 'staging'].map((name) => scratch.write(name, kubeconfig(name)));
  return { ...scratch, files, env: { KUBECONFIG: ['', '/no/such/file', ...files].join(path.delimiter) } };
}

/** The current cluster is marked *, and other eager ones +. */
async function namesOf(options: ClusterOptions, env = {}) {
  const { clusters, current } = await loadSettings(options, env);
  return clusters.map(({ name, eager }) => name + (name === current ? '*' : eager ? '+' : ''));
}

describe('contexts', () => {
  it('are all listed, and only the current one is eager', async () => {
    const { env, files } = twoContexts();
    expect(await namesOf({}, env)).toEqual(['prod*', 'staging']);
    expect(await namesOf({ context: 'staging' }, env)).toEqual(['staging*', 'prod']);
    expect(await namesOf({ kubeconfig: files[1] }, env)).toEqual(['staging*']);
    expect((await loadSettings({}, env)).clusters[0].kubernetes).toEqual({
      kubeconfigFiles: files,
      context: 'prod',
    });
  });

  it('come from the home folder, else from the pod, else there are none', async () => {
    const { folder, write } = scratchFolder();
    const inPod = { HOME: folder, KUBERNETES_SERVICE_HOST: '10.96.0.1' };
    expect(await loadSettings({}, { HOME: folder })).toEqual({
      clusters: [],
      current: null,
      refreshSeconds: 30,
      staleAfterSeconds: 3600,
      holdSeconds: 30,
      retention: { days: 90, snapshots: 10_000 },
    });
    expect(await namesOf({}, inPod)).toEqual(['in-cluster*']);
    mkdirSync(`${folder}/.kube`);
    write('.kube/config', kubeconfig('home'));
    expect(await namesOf({}, inPod)).toEqual(['home*']);
  });

  it('that cannot be found or read are named', async () => {
    const { env, write } = twoContexts();
    await expect(loadSettings({ context: 'dev' }, env)).rejects.toThrow(
      /no context "dev" in .* It has prod and staging/,
    );
    await expect(loadSettings({ kubeconfig: '/no/such/file' }, env)).rejects.toThrow(
      '/no/such/file does not exist',
    );
    await expect(loadSettings({ kubeconfig: write('bad', 'users:\n- a: b\n c') }, env)).rejects.toThrow(
      'not valid YAML (line 3',
    );
  });
});

describe('etcd', () => {
  const etcdOf = async (options: ClusterOptions, env = {}) =>
    (await loadSettings(options, env)).clusters.map(({ etcd }) => etcd);

  it('belongs to the current cluster, and a flag overrides a variable', async () => {
    const v2 = {
      ETCDCTL_ENDPOINT: 'e1, https://e2:2379/',
      ETCDCTL_CA_FILE: '/old.crt',
      ETCDCTL_CERT_FILE: '/c',
      ETCDCTL_KEY_FILE: '/k',
    };
    expect(await etcdOf({ etcdCacert: 'ca.crt' }, { ...twoContexts().env, ...v2 })).toEqual([
      {
        endpoints: ['https://e1:2379', 'https://e2:2379'],
        caFile: path.resolve('ca.crt'),
        certFile: '/c',
        keyFile: '/k',
      },
      undefined,
    ]);
  });

  it('alone is a cluster, and certificates alone are not', async () => {
    expect(await namesOf({}, { ETCDCTL_ENDPOINTS: 'http://e1:2379' })).toEqual(['etcd*']);
    expect(await namesOf({}, { ETCDCTL_CACERT: '/ca.crt' })).toEqual([]);
  });

  it.each([
    [{ etcdCacert: '/ca.crt' }, 'no endpoints'],
    [{ etcdEndpoints: 'e1', etcdCert: '/c' }, 'certificate and key go together'],
    [{ etcdEndpoints: 'unix:///run/etcd.sock' }, 'is not of the form'],
    [
      { etcdEndpoints: 'https://root:s3cret@e1:2379' },
      /^An etcd endpoint must not hold a user name or a password\.$/,
    ],
  ])('refuses %j', async (options, message) => {
    await expect(loadSettings(options, {})).rejects.toThrow(message);
  });
});

describe('the settings file', () => {
  it.each([
    ['{ check: node-not-redy, reason: x }', /line 2: mutes\[0\]\.check: there is no check of that name/],
    ['{ check: node-not-ready }', /line 2: mutes\[0\]\.reason/],
    ['{ check: node-not-ready, reason: x, until: 01/02/2030 }', /give a day such as 2030-01-31/],
  ])('refuses the mute %s', async (mute, cause) => {
    const config = scratchFolder().write('plumbline.yaml', `mutes:\n  - ${mute}\n`);
    await expect(loadSettings({ config }, {})).rejects.toThrow(cause);
  });

  it('of the docs is read, with paths from its own folder', async () => {
    const { folder, write } = scratchFolder();
    mkdirSync(`${folder}/production`);
    const file = write('production/reader.conf', kubeconfig('admin'));
    const example =
      /```yaml\n(refreshSeconds[^`]+)/.exec(readFileSync('docs/connecting.md', 'utf8'))?.[1] ?? '';
    expect(
      await loadSettings({ config: write('plumbline.yaml', example) }, { ETCDCTL_ENDPOINTS: 'other' }),
    ).toMatchObject({
      current: 'production',
      refreshSeconds: 60,
      staleAfterSeconds: 7200,
      retention: { days: 30, snapshots: 10_000 },
      clusters: [
        {
          mutes: [
            { check: 'node-not-ready', node: 'worker-2', until: '2030-01-31T00:00:00.000Z' },
            { check: 'pod-cidr-public-range', node: null, until: null },
          ],
          kubernetes: { kubeconfigFiles: [file], context: 'admin' },
          etcd: { endpoints: { length: 3 }, keyFile: `${folder}/production/etcd-client.key` },
          expectedHosts: [{ address: '10.0.0.24', roles: ['worker'] }, { roles: ['load-balancer'] }],
        },
      ],
    });
  });

  it('renames a context without listing it twice, and its clusters come before the current context', async () => {
    const { env, write } = twoContexts();
    const config = write(
      'p.yaml',
      'clusters:\n- {name: test, context: staging}\n- {name: old, etcd: {endpoints: e1}}',
    );
    expect(await namesOf({ config }, env)).toEqual(['test*', 'old+', 'prod']);
    expect(await namesOf({ config, context: 'old' }, env)).toEqual(['old*', 'test+', 'prod']);
  });

  it.each([
    ['staleAfterSeconds: 1h', 'line 1: staleAfterSeconds: give a whole number of seconds from 5'],
    ['refreshSeconds: 9\nmutes: *common', 'line 2: no anchor is named "common"'],
    ['refreshSeconds: 1', 'line 1: refreshSeconds: give a whole number of seconds from 5'],
    ['clusters:\n- name: prod\n  kubeconfg: x', 'line 3: clusters[0]: "kubeconfg" is not a setting'],
    [
      'clusters:\n- name: prod\n  expectedHosts:\n  - name: a\n    address: 10.0.0',
      'line 5: clusters[0].expectedHosts[0].address: "10.0.0" is not',
    ],
    [
      'clusters:\n- name: prod\n  etcd:\n    endpoints: [e1]\n    cert: c',
      "line 3: clusters[0].etcd: etcd's client certificate and key",
    ],
    ['clusters:\n- name: prod\n- context: dev', 'line 3: There is no context "dev"'],
    ['clusters:\n- name: prod\n- {name: prod, context: staging}', 'line 3: Two clusters are named "prod"'],
    ['clusters:\n- name: nameless', 'line 2: Say which context'],
    ['clusters:\n\t- name: prod', 'line 2: this is not valid YAML'],
    ['clusters:\n- name: "prod\n\n', 'line 2: this is not valid YAML'],
    ['refreshSeconds: 60\n---\nclusters: []', 'line 2: a second YAML document'],
  ])('names the line of the mistake in %j', async (content, message) => {
    const { env, write } = twoContexts();
    await expect(loadSettings({ config: write('p.yaml', content) }, env)).rejects.toThrow(
      `p.yaml, ${message}`,
    );
  });
});
