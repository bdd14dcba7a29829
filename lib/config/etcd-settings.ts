import path from 'node:path';
import type { EtcdTarget } from '@/lib/sources/target';
import { unique } from '@/lib/util/collections';

export type Env = Record<string, string | undefined>;

export interface EtcdOptions {
  etcdEndpoints?: string;
  etcdCacert?: string;
  etcdCert?: string;
  etcdKey?: string;
  flannelPrefix?: string;
}

/** As given, with absolute paths. */
export type EtcdSettings = Partial<EtcdTarget>;

const CLIENT_PORT = 2379;

export const splitList = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

function settingsOf(options: EtcdOptions): EtcdSettings {
  const absolute = (file: string | undefined) => file && path.resolve(file);
  const settings = {
    endpoints: options.etcdEndpoints && splitList(options.etcdEndpoints),
    caFile: absolute(options.etcdCacert),
    certFile: absolute(options.etcdCert),
    keyFile: absolute(options.etcdKey),
    flannelPrefix: options.flannelPrefix,
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value));
}

/** etcdctl's own variables: those of the v3 tool, then those of v2. */
const fromEnv = (env: Env): EtcdSettings =>
  settingsOf({
    etcdEndpoints: env.ETCDCTL_ENDPOINTS || env.ETCDCTL_ENDPOINT || env.ETCDCTL_PEERS,
    etcdCacert: env.ETCDCTL_CACERT || env.ETCDCTL_CA_FILE,
    etcdCert: env.ETCDCTL_CERT || env.ETCDCTL_CERT_FILE,
    etcdKey: env.ETCDCTL_KEY || env.ETCDCTL_KEY_FILE,
  });

function endpointUrl(endpoint: string, usesTls: boolean): string {
  if (endpoint.includes('@')) throw new Error('An etcd endpoint must not hold a user name or a password.');
  const withPort = /:\d+\/?$/.test(endpoint) ? endpoint : `${endpoint}:${CLIENT_PORT}`;
  const url = URL.parse(endpoint.includes('://') ? endpoint : `${usesTls ? 'https' : 'http'}://${withPort}`);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Error(`The etcd endpoint "${endpoint}" is not of the form https://HOST:${CLIENT_PORT}.`);
}

export function etcdTargetOf({ endpoints = [], flannelPrefix, ...files }: EtcdSettings): EtcdTarget {
  if (endpoints.length === 0) {
    throw new Error('etcd has settings but no endpoints. Give --etcd-endpoints, or set ETCDCTL_ENDPOINTS.');
  }
  if (Boolean(files.certFile) !== Boolean(files.keyFile)) {
    throw new Error("etcd's client certificate and key go together, and only one of them is set.");
  }
  const usesTls = Boolean(files.caFile ?? files.certFile);
  return { ...files, endpoints: unique(endpoints.map((one) => endpointUrl(one, usesTls))), flannelPrefix };
}

/** Flags override the settings file field by field. The variables count only where that file is silent on etcd. */
export function currentEtcd(
  options: EtcdOptions,
  configured: EtcdTarget | undefined,
  env: Env,
): EtcdTarget | undefined {
  const flags = settingsOf(options);
  const settings = { ...(configured ?? fromEnv(env)), ...flags };
  // Certificates left in a shell's profile are no request to read etcd.
  return settings.endpoints || Object.keys(flags).length > 0 ? etcdTargetOf(settings) : undefined;
}
