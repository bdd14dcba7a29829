import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { SourceError } from '@/lib/sources/failure';
import { request, type HttpResponse } from '@/lib/sources/http';
import type { EtcdTarget } from '@/lib/sources/target';

export interface Credentials {
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
}

/** How to reach one endpoint. */
export interface Connection {
  url: URL;
  credentials: Credentials;
  /** How many milliseconds the next call may take. */
  patience(): number;
}

export const MAX_ANSWER_BYTES = 32 * 1024 ** 2;

export const httpGet = ({ url, credentials, patience }: Connection, path: string): Promise<HttpResponse> =>
  request(url.origin + path, {
    ...credentials,
    agent: false,
    timeoutMs: patience(),
    maxBytes: MAX_ANSWER_BYTES,
  });

const misconfigured = (message: string, hint?: string) =>
  new SourceError({ code: 'configuration', message, hint });

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'does not exist',
  EACCES: 'is not readable by this user',
  EISDIR: 'is a folder',
};

async function readPem(file: string | undefined, what: string, label: string): Promise<Buffer | undefined> {
  if (!file) return undefined;
  const pem = await readFile(file).catch(({ code = '' }: NodeJS.ErrnoException) => {
    throw misconfigured(
      `The etcd ${what} ${file} ${FILE_ERRORS[code] ?? `cannot be read (${code})`}.`,
      "Installers keep etcd's certificates on the masters, for root only: copy them to where Plumbline can read them.",
    );
  });
  if (!pem.includes(`${label}-----`)) throw misconfigured(`The etcd ${what} ${file} holds no PEM ${label}.`);
  return pem;
}

export async function loadCredentials({ caFile, certFile, keyFile }: EtcdTarget): Promise<Credentials> {
  if (Boolean(certFile) !== Boolean(keyFile)) {
    const [given, missing] = certFile ? ['certificate', 'key'] : ['key', 'certificate'];
    throw misconfigured(
      `The etcd client ${given} was given without its ${missing}.`,
      'Set both --etcd-cert and --etcd-key.',
    );
  }
  const credentials = {
    ca: await readPem(caFile, 'CA file', 'CERTIFICATE'),
    cert: await readPem(certFile, 'client certificate', 'CERTIFICATE'),
    key: await readPem(keyFile, 'client key', 'PRIVATE KEY'),
  };
  try {
    createSecureContext(credentials);
  } catch {
    throw misconfigured(
      `The etcd client key ${keyFile} cannot be used with the certificate ${certFile}.`,
      'The two must belong together, and the key must have no passphrase.',
    );
  }
  return credentials;
}

/** When the client certificate ran out, if it has. */
export function expiryOf({ cert }: Credentials): Date | undefined {
  const end = cert && new Date(new X509Certificate(cert).validTo);
  return end && end < new Date() ? end : undefined;
}

/** As for etcdctl, a bare "host:port" uses TLS when a certificate is configured. */
export function parseEndpoint(text: string, { caFile, certFile }: EtcdTarget): URL | undefined {
  const scheme = caFile || certFile ? 'https' : 'http';
  const url = URL.parse(text.includes('://') ? text : `${scheme}://${text.trim()}`);
  return url && ['http:', 'https:'].includes(url.protocol) ? new URL(url.origin) : undefined;
}
