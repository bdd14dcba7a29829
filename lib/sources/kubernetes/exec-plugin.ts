import { execFile, type ExecFileException } from 'node:child_process';
import { z } from 'zod';
import { EXPIRY_MARGIN_MS } from './expiry';
import type { Access, ExecPlugin } from './access';
import { misconfigured } from './kubeconfig';
import { jsonText, maybe } from '@/lib/parse/kubernetes/values';
import type { SourceError } from '@/lib/sources/failure';
import { formatDuration } from '@/lib/util/words';

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const COMPLAINT_CHARACTERS = 300;

const status = z
  .object({
    token: maybe(z.string()),
    clientCertificateData: maybe(z.string()),
    clientKeyData: maybe(z.string()),
    expirationTimestamp: maybe(z.string()),
  })
  .refine((given) => given.token || (given.clientCertificateData && given.clientKeyData));

const execCredential = jsonText.pipe(z.object({ status }));

export interface ExecCredential extends z.infer<typeof status> {
  /** It was issued for an earlier read. */
  reused: boolean;
  forget(): void;
}

function execInfo(plugin: ExecPlugin, cluster: Access['cluster'], ca: Buffer | undefined): string {
  const clusterInfo = {
    server: cluster.server.replace(/\/$/, ''),
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster.proxyUrl,
    config: cluster.extensions.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
  const spec = { interactive: false, cluster: plugin.provideClusterInfo ? clusterInfo : undefined };
  return JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, spec });
}

/** The end of what the plugin printed, without the values that it was given or anything shaped like a token. */
function complaintOf(stderr: string, { args, env }: ExecPlugin): string {
  const given = [...args.map((arg) => arg.replace(/^-[^=]*=?/, '')), ...env.map(({ value = '' }) => value)];
  const masked = given
    .filter((value) => value.length >= 8)
    .reduce((output, value) => output.replaceAll(value, '…'), stderr)
    .replace(/[\w+=-]{32,}|(?<=:\/\/)[^/\s]*(?=@)/g, '…');
  return masked.trim().replace(/\s+/g, ' ').slice(-COMPLAINT_CHARACTERS);
}

function failureOf(
  error: ExecFileException,
  stderr: string,
  plugin: ExecPlugin,
  timeoutMs: number,
): SourceError {
  const subject = `The kubeconfig's credential plugin "${plugin.command}"`;
  if (error.code === 'ENOENT') {
    return misconfigured(
      `${subject} is not installed.`,
      plugin.installHint ?? 'Install it, or put it on PATH.',
    );
  }
  if (error.code === 'EACCES') return misconfigured(`${subject} is not executable.`);
  const what =
    error.killed && !error.code
      ? `did not finish within ${formatDuration(timeoutMs)}`
      : `failed (exit status ${error.code ?? error.signal})`;
  const complaint = complaintOf(stderr, plugin);
  return misconfigured(
    `${subject} ${what}${complaint ? `: ${complaint}` : '.'}`,
    'Plumbline cannot answer its prompts. Log in first, by running any kubectl command as the same user.',
  );
}

function run(plugin: ExecPlugin, info: string, timeoutMs: number): Promise<z.infer<typeof status>> {
  const own = Object.fromEntries(plugin.env.map(({ name, value }) => [name, value ?? '']));
  const env = { ...process.env, ...own, KUBERNETES_EXEC_INFO: info };
  return new Promise((resolve, reject) => {
    const options = { env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
    const child = execFile(plugin.command, plugin.args, options, (error, stdout, stderr) => {
      if (error) return reject(failureOf(error, stderr, plugin, timeoutMs));
      const { data } = execCredential.safeParse(stdout);
      if (data) return resolve(data.status);
      const subject = `The kubeconfig's credential plugin "${plugin.command}"`;
      reject(misconfigured(`${subject} printed no ExecCredential with a token or a certificate.`));
    });
    child.stdin?.end();
  });
}

const runs = new Map<string, Promise<z.infer<typeof status>>>();

/** Reads share one run of a plugin, and its credential, until that expires or is forgotten. */
export async function execCredentialOf(
  plugin: ExecPlugin,
  cluster: Access['cluster'],
  ca: Buffer | undefined,
  timeoutMs: number,
): Promise<ExecCredential> {
  const info = execInfo(plugin, cluster, ca);
  const key = JSON.stringify([plugin, info, cluster.server]);
  const earlier = runs.get(key);
  const current = earlier ?? run(plugin, info, timeoutMs);
  runs.set(key, current);
  const forget = () => {
    if (runs.get(key) === current) runs.delete(key);
  };
  const issued = await current.catch((error: unknown) => {
    forget();
    throw error;
  });
  const isExpiring = Date.parse(issued.expirationTimestamp ?? '') < Date.now() + EXPIRY_MARGIN_MS;
  if (isExpiring) forget();
  if (isExpiring && earlier) return execCredentialOf(plugin, cluster, ca, timeoutMs);
  return { ...issued, reused: earlier !== undefined, forget };
}
