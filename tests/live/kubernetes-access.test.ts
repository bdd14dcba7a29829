import { sign } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Evidence } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { DEADLINES } from '@/lib/sources/kubernetes/client';
import { readKubernetes } from '@/lib/sources/kubernetes/read-kubernetes';
import { SERVICE_ACCOUNT } from '@/lib/sources/kubernetes/service-account';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { plumbline } from '@/tests/lab/cli';
import { labAdmin, labCluster, listenForTest, scratchFolder, targetFor } from '@/tests/lab/kubeconfigs';
import { freePorts, run } from '@/tests/lab/lab';

// Only a pod has the real folder.
vi.mock('@/lib/sources/kubernetes/service-account', () => ({ SERVICE_ACCOUNT: {} }));

let lab: ApiLab;
let token: string;

beforeAll(async () => {
  lab = await startApiLab();
  await lab.kubectl(['create', 'serviceaccount', 'viewer']);
  const binding = ['viewer', '--clusterrole=cluster-admin', '--serviceaccount=default:viewer'];
  await lab.kubectl(['create', 'clusterrolebinding', ...binding]);
  token = (await lab.kubectl(['create', 'token', 'viewer'])).trim();
});
afterAll(() => lab?.down());
afterEach(() => vi.unstubAllEnvs());

const OK = { state: 'ok', problems: [] };

const read = (cluster: object, user: object = labAdmin(lab), deadlines = {}) =>
  readKubernetes(targetFor({ ...labCluster(lab), ...cluster }, user), { ...DEADLINES, ...deadlines });

async function stateOf(reading: Promise<Evidence>) {
  const { state, problems } = (await reading).sources[0];
  return { state, problems };
}

async function failureOf(reading: Promise<Evidence>) {
  const evidence = await reading;
  expect(evidence.sources).toMatchObject([{ state: 'failed', problems: [{}] }]);
  expect(evidence.observations.map(({ kind }) => kind)).toEqual(['apiContact']);
  expect(new FactIndex(evidence).one('apiContact')?.failure).toEqual(evidence.sources[0].problems[0]);
  return evidence.sources[0].problems[0];
}

/** The lab's own token with other claims, signed again. */
function tokenWith(claims: object) {
  const [header, payload] = token.split('.');
  const changed = { ...JSON.parse(Buffer.from(payload, 'base64url').toString()), ...claims };
  const signed = `${header}.${Buffer.from(JSON.stringify(changed)).toString('base64url')}`;
  return `${signed}.${sign('sha256', Buffer.from(signed), readFileSync(lab.file('sa.key'))).toString('base64url')}`;
}

const expiredToken = () => tokenWith({ iat: 1_600_000_000, nbf: 1_600_000_000, exp: 1_600_003_600 });

const labTls = (name: string) => ({
  ca: readFileSync(lab.file('ca.crt')),
  cert: readFileSync(lab.file(`${name}.crt`)),
  key: readFileSync(lab.file(`${name}.key`)),
});

/** Passes a request to the lab as its admin, as a gateway in front of a cluster does. */
function forward(url: string, response: http.ServerResponse) {
  https.get(lab.server + url, labTls('admin'), (answer) =>
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
  );
}

function tunnel(client: net.Socket) {
  const upstream = net.connect(Number(new URL(lab.server).port), '127.0.0.1').on('error', () => {});
  client
    .on('close', () => upstream.destroy())
    .pipe(upstream)
    .pipe(client);
}

describe('credentials', () => {
  it('takes embedded certificates', async () => {
    expect(await stateOf(readKubernetes({ kubeconfigFiles: [lab.kubeconfig], context: 'lab' }))).toEqual(OK);
  });

  it('takes a cluster and a user from different files, each with its own relative paths', async () => {
    const [first, second] = [scratchFolder(), scratchFolder()];
    copyFileSync(lab.file('ca.crt'), path.join(first.folder, 'ca.crt'));
    second.write('token', `${token}\n`);
    const clusters = [
      { name: 'c', cluster: { server: `${lab.server}/`, 'certificate-authority': 'ca.crt' } },
    ];
    const rest = {
      clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }],
      users: [{ name: 'u', user: { tokenFile: './token' } }],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    };
    const kubeconfigFiles = [
      first.write('a', JSON.stringify({ clusters })),
      second.write('b', JSON.stringify(rest)),
    ];
    expect(await stateOf(readKubernetes({ kubeconfigFiles, context: 'x' }))).toEqual(OK);
  });

  it('reads the service account of its pod, again on each read', async () => {
    const scratch = scratchFolder();
    Object.assign(SERVICE_ACCOUNT, {
      caFile: lab.file('ca.crt'),
      tokenFile: scratch.write('token', 'revoked'),
    });
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1').stubEnv(
      'KUBERNETES_SERVICE_PORT',
      new URL(lab.server).port,
    );
    expect(await failureOf(readKubernetes({ inCluster: true }))).toMatchObject({
      code: 'credential-refused',
    });
    scratch.write('token', token);
    expect(await stateOf(readKubernetes({ inCluster: true }))).toEqual(OK);
  });

  it('impersonates a user and groups', async () => {
    const { problems } = await stateOf(read({}, { ...labAdmin(lab), as: 'jane' }));
    expect(problems[0].message).toContain('User "jane" cannot list resource "nodes"');
    const extra = { 'as-uid': '7', 'as-user-extra': { 'example.com/team': ['ops'] } };
    const asAdmin = { ...labAdmin(lab), as: 'jane', 'as-groups': ['ops', 'system:masters'], ...extra };
    expect(await stateOf(read({}, asAdmin))).toEqual(OK);
  });

  it('sends a password to a gateway that serves the API under a path', async () => {
    const gateway = https.createServer(labTls('apiserver'), ({ url = '', headers }, response) => {
      const isAllowed =
        url.startsWith('/k8s/c-1/') && headers.authorization === `Basic ${btoa('jane:s3:cret')}`;
      if (isAllowed) forward(url.replace('/k8s/c-1', ''), response);
      else response.writeHead(401).end();
    });
    const address = await listenForTest(gateway);
    const server = `https://${address}/k8s/c-1/`;
    expect(await stateOf(read({ server }, { username: 'jane', password: 's3:cret' }))).toEqual(OK);

    const evidence = await read({ server: `https://jane:s3%3Acret@${address}/k8s/c-1` }, {});
    expect(evidence.sources[0].state).toBe('ok');
    expect(JSON.stringify(evidence)).not.toMatch(/jane|cret/);
  });

  it('reads a plain http server, and keeps the token from it', async () => {
    const offered = new Set();
    const address = await listenForTest(
      http.createServer(({ url = '', headers }, response) => {
        offered.add(headers.authorization);
        forward(url, response);
      }),
    );
    expect(await stateOf(read({ server: `http://${address}` }, { token }))).toEqual(OK);
    expect([...offered]).toEqual([undefined]);
  });

  it('names an expired token', async () => {
    expect(await failureOf(read({}, { token: expiredToken() }))).toMatchObject({
      code: 'credential-expired',
      message: expect.stringContaining('expired on 2020-09-13'),
    });
  });

  it('names an expired client certificate', async () => {
    const csr = await run('openssl', [
      'req',
      '-new',
      '-key',
      lab.file('admin.key'),
      '-subj',
      '/O=system:masters/CN=old',
    ]);
    const signing = ['x509', '-req', '-CA', lab.file('ca.crt'), '-CAkey', lab.file('ca.key'), '-days', '0'];
    const user = {
      ...labAdmin(lab),
      'client-certificate-data': btoa(await run('openssl', signing, { input: csr })),
    };
    await expect
      .poll(async () => (await stateOf(read({}, user))).problems[0]?.code, { timeout: 20_000 })
      .toBe('credential-expired');
    expect((await failureOf(read({}, user))).message).toMatch(/client certificate .* expired on/);
  });

  it.each([
    ['a key of another certificate', () => ({ 'client-key': lab.file('etcd.key') }), /cannot be used/],
    [
      'a missing key file',
      () => ({ 'client-key': lab.file('gone.key') }),
      /client key .*gone.key does not exist/,
    ],
    ['a redacted kubeconfig', () => ({ 'client-certificate-data': 'DATA+OMITTED' }), /not base64 of a PEM/],
    [
      "another CA's certificate",
      () => ({ 'client-certificate': lab.etcd.certFile, 'client-key': lab.etcd.keyFile }),
      /refused the client certificate/,
    ],
  ])('names %s', async (_, change, message) => {
    expect((await failureOf(read({}, { ...labAdmin(lab), ...change() }))).message).toMatch(message);
  });
});

describe('exec plugins', () => {
  /** A plugin beside the kubeconfig that prints the file "status", and logs its runs. */
  function withPlugin(status: object, settings: object = {}) {
    const scratch = scratchFolder();
    const issue = (next: object) =>
      scratch.write('status', JSON.stringify({ kind: 'ExecCredential', status: next }));
    scratch.write(
      'plugin',
      '#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >>"$FOLDER/runs"\ncat "$FOLDER/$1"\n',
      0o700,
    );
    const env = [{ name: 'FOLDER', value: scratch.folder }];
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './plugin',
      args: ['status'],
      env,
      ...settings,
    };
    issue(status);
    const target = targetFor(labCluster(lab), { exec }, scratch);
    const runs = () =>
      readFileSync(path.join(scratch.folder, 'runs'), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    return { issue, runs, read: () => stateOf(readKubernetes(target)) };
  }

  const script = (body: string, deadlines = {}) =>
    failureOf(
      read(
        {},
        { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'sh', args: ['-c', body] } },
        deadlines,
      ),
    );

  it('runs once for several reads, and is told of the cluster', async () => {
    const plugin = withPlugin({ token }, { provideClusterInfo: true });
    expect([...(await Promise.all([plugin.read(), plugin.read()])), await plugin.read()]).toEqual([
      OK,
      OK,
      OK,
    ]);
    expect(plugin.runs()).toMatchObject([
      {
        kind: 'ExecCredential',
        apiVersion: 'client.authentication.k8s.io/v1',
        spec: { interactive: false, cluster: { server: lab.server } },
      },
    ]);
  });

  it('may issue a certificate, and runs again when that has expired', async () => {
    const { cert, key } = labTls('admin');
    const plugin = withPlugin({
      clientCertificateData: `${cert}`,
      clientKeyData: `${key}`,
      expirationTimestamp: new Date(),
    });
    expect([await plugin.read(), await plugin.read()]).toEqual([OK, OK]);
    expect(plugin.runs()).toHaveLength(2);
  });

  it('runs again within a read when its kept token is refused', async () => {
    await lab.kubectl(['create', 'serviceaccount', 'brief']);
    const brief = (await lab.kubectl(['create', 'token', 'brief'])).trim();
    const plugin = withPlugin({ token: brief });
    expect((await plugin.read()).problems[0].code).toBe('forbidden');
    plugin.issue({ token });
    await lab.kubectl(['delete', 'serviceaccount', 'brief']);
    await expect
      .poll(async () => (await plugin.read()).state, { timeout: 40_000, interval: 1000 })
      .toBe('ok');
    expect(plugin.runs()).toHaveLength(2);
  });

  it('names a missing plugin, with its install hint', async () => {
    const { problems } = await withPlugin(
      {},
      { command: 'no-such-login', installHint: 'brew install it' },
    ).read();
    expect(problems).toMatchObject([
      { message: expect.stringContaining('"no-such-login" is not installed'), hint: 'brew install it' },
    ]);
  });

  it('quotes a failing plugin, without what looks like a token', async () => {
    const { message } = await script(`echo "SSO session ended for $(printf %040d 7)" >&2; exit 3`);
    expect(message).toMatch(/failed \(exit status 3\): SSO session ended for …$/);
  });

  it('names a plugin that prints something else', async () => {
    expect((await script('echo hello')).message).toContain('printed no ExecCredential');
  });

  it('gives up on a plugin that waits', async () => {
    expect((await script('exec sleep 600', { credentialMs: 1000 })).message).toContain(
      'did not finish within 1 s',
    );
  });
});

describe('OIDC', () => {
  const LAB_ISSUER = 'https://kubernetes.default.svc';

  /** An issuer that rotates refresh tokens. The lab takes its service account's token as the ID token. */
  async function withIssuer(idToken: string, refreshToken: string) {
    const grants: string[] = [];
    const issuer = https.createServer(labTls('apiserver'), async (request, response) => {
      if (request.url === '/dex/.well-known/openid-configuration') {
        return response.end(
          JSON.stringify({ issuer: LAB_ISSUER, token_endpoint: `https://${request.headers.host}/dex/token` }),
        );
      }
      const offered = new URLSearchParams(await text(request)).get('refresh_token') ?? '';
      grants.push(offered);
      const isValid =
        offered.startsWith('first') && request.headers.authorization === `Basic ${btoa('my-cli:hush')}`;
      const granted = {
        id_token: tokenWith({ aud: [LAB_ISSUER, 'my-cli'], azp: 'my-cli' }),
        refresh_token: 'second',
        access_token: 'a',
        token_type: 'Bearer',
      };
      response.writeHead(isValid ? 200 : 400).end(isValid ? JSON.stringify(granted) : '{}');
    });
    const config = {
      'idp-issuer-url': `https://${await listenForTest(issuer)}/dex`,
      'idp-certificate-authority': lab.file('ca.crt'),
      'client-id': 'my-cli',
      'client-secret': 'hush',
      'id-token': idToken,
      'refresh-token': refreshToken,
    };
    return { grants, target: targetFor(labCluster(lab), { 'auth-provider': { name: 'oidc', config } }) };
  }

  it('uses an ID token that is still valid', async () => {
    const { grants, target } = await withIssuer(token, 'unused');
    expect(await stateOf(readKubernetes(target))).toEqual(OK);
    expect(grants).toEqual([]);
  });

  it('renews an expired one once, and leaves kubectl a working kubeconfig', async () => {
    const { grants, target } = await withIssuer(expiredToken(), 'first');
    expect(await Promise.all([1, 2].map(() => stateOf(readKubernetes(target))))).toEqual([OK, OK]);
    expect(readFileSync(target.kubeconfigFiles[0], 'utf8')).toContain('refresh-token: second');
    expect(await lab.kubectl(['--kubeconfig', target.kubeconfigFiles[0], 'auth', 'whoami'])).toContain(
      'viewer',
    );
    expect(grants).toEqual(['first']);
  });

  it("saves them under kubectl's lock, and keeps the file's symlink, mode and comments", async () => {
    const { grants, target } = await withIssuer(expiredToken(), 'first-again');
    const [file] = target.kubeconfigFiles;
    const [link, before] = [`${file}-link`, `# Mine\n${readFileSync(file, 'utf8')}`];
    symlinkSync(file, link);
    chmodSync(file, 0o640);
    writeFileSync(`${link}.lock`, '');
    const reading = stateOf(readKubernetes({ ...target, kubeconfigFiles: [link] }));
    await expect.poll(() => grants).toEqual(['first-again']);
    writeFileSync(file, before);
    rmSync(`${link}.lock`);
    expect(await reading).toEqual(OK);
    expect(readFileSync(file, 'utf8')).toMatch(/^# Mine\n.*refresh-token: second/s);
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
    expect(readdirSync(path.dirname(file))).toEqual(['config', 'config-link']);
  });

  it('says when the issuer will not renew it', async () => {
    const { target } = await withIssuer(expiredToken(), 'revoked');
    expect((await failureOf(readKubernetes(target))).message).toMatch(/OIDC token has expired.*HTTP 400/);
  });
});

describe('proxies', () => {
  // Only the proxies below know this name, so nothing is looked up.
  const behindProxy = { server: 'https://api.cluster.invalid:6443', 'tls-server-name': 'localhost' };

  async function httpProxy() {
    const proxy = http.createServer().on('connect', ({ url, headers }, socket: net.Socket) => {
      const isAllowed =
        url === 'api.cluster.invalid:6443' && headers['proxy-authorization'] === `Basic ${btoa('me:hush')}`;
      if (!isAllowed) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      tunnel(socket);
    });
    return listenForTest(proxy);
  }

  it('goes through proxy-url, or else HTTPS_PROXY', async () => {
    const proxy = `http://me:hush@${await httpProxy()}`;
    expect(await stateOf(read({ ...behindProxy, 'proxy-url': proxy }))).toEqual(OK);
    vi.stubEnv('HTTPS_PROXY', proxy).stubEnv('NO_PROXY', 'example.com');
    expect(await stateOf(read(behindProxy))).toEqual(OK);
  });

  it('goes through SOCKS, which resolves the name', async () => {
    const proxy = net.createServer((socket) =>
      socket.once('data', () => {
        socket.write(Buffer.from([5, 0]));
        socket.once('data', (request) => {
          if (!request.includes('api.cluster.invalid')) return socket.destroy();
          socket.write(Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
          tunnel(socket);
        });
      }),
    );
    const cluster = {
      ...labCluster(lab),
      ...behindProxy,
      'proxy-url': `socks5://${await listenForTest(proxy)}`,
    };
    // Through the built command, since bundling changes how the SOCKS library loads.
    const env = { KUBECONFIG: targetFor(cluster, labAdmin(lab)).kubeconfigFiles[0] };
    const { stdout } = await plumbline(['diagnose', '--format=json'], { env });
    expect(JSON.parse(stdout).sources[0]).toMatchObject(OK);
  });

  it('blames a proxy that refuses or is down, without its password', async () => {
    const refusing = await failureOf(
      read({ ...behindProxy, 'proxy-url': `http://me:wrong@${await httpProxy()}` }),
    );
    expect(refusing).toMatchObject({ code: 'proxy', message: expect.stringContaining('HTTP 407') });
    expect(JSON.stringify(refusing)).not.toContain('wrong');
    const down = `http://127.0.0.1:${await freePorts()}`;
    expect((await failureOf(read({ ...behindProxy, 'proxy-url': down }))).message).toContain(
      `${down} refused`,
    );
  });
});

describe('the server', () => {
  it('is not there', async () => {
    expect((await failureOf(read({ server: `https://127.0.0.1:${await freePorts()}` }))).code).toBe(
      'refused',
    );
  });

  it('accepts and never answers', async () => {
    const server = `https://${await listenForTest(net.createServer())}`;
    expect((await failureOf(read({ server }, labAdmin(lab), { contactMs: 500 }))).code).toBe('timeout');
  });

  it('has another CA, which insecure-skip-tls-verify overlooks', async () => {
    expect((await failureOf(read({ 'certificate-authority': lab.etcd.caFile }))).code).toBe('wrong-ca');
    expect(
      await stateOf(read({ 'certificate-authority': undefined, 'insecure-skip-tls-verify': true })),
    ).toEqual(OK);
  });

  it('lacks the name in its certificate', async () => {
    expect(await failureOf(read({ 'tls-server-name': 'api.example.com' }))).toMatchObject({
      code: 'name-not-in-certificate',
      certificateNames: ['127.0.0.1', 'localhost'],
    });
  });

  it('is a login page', async () => {
    const server = `http://${await listenForTest(http.createServer((_, response) => response.end('<html>')))}`;
    expect((await failureOf(read({ server }))).code).toBe('malformed');
  });

  it('throttles, and lets a list expire between its pages', async () => {
    const stalePage = {
      kind: 'NodeList',
      metadata: { continue: 'old' },
      items: [{ metadata: { name: 'gone' } }],
    };
    const answers: [number, object][] = [
      [429, {}],
      // JSON, in answer to the request for protobuf.
      [200, stalePage],
      [200, stalePage],
      [410, {}],
    ];
    const gateway = http.createServer(({ url = '' }, response) => {
      const answer = url.startsWith('/api/v1/nodes') && answers.shift();
      if (answer) response.writeHead(answer[0], { 'retry-after': '0' }).end(JSON.stringify(answer[1]));
      else forward(url, response);
    });
    const evidence = await read({ server: `http://${await listenForTest(gateway)}` });
    expect(answers).toEqual([]);
    expect(evidence.sources).toMatchObject([OK]);
    expect(evidence.observations.find(({ kind }) => kind === 'node')).toMatchObject({
      whole: true,
      facts: [],
    });
  });
});
