import { isIPv6 } from 'node:net';
import path from 'node:path';
import { z } from 'zod';
import { entryOf, loadKubeconfig } from './kubeconfig';
import { SERVICE_ACCOUNT } from './service-account';
import { listOf, maybe, text, textMap, toggle } from '@/lib/parse/kubernetes/values';
import type { KubernetesTarget } from '@/lib/sources/target';
import { memoiseRecent } from '@/lib/util/memoise';

/** To kubectl an empty setting is a missing one. */
const setting = maybe(text).transform((value) => value?.trim() || undefined);

const fileIn = (folder: string) => setting.transform((file) => file && path.resolve(folder, file));

const serverUrl = text.transform((value, context) => {
  const url = URL.parse(value.includes('://') ? value : `https://${value.trim()}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  context.addIssue('it is not an http or https URL');
  return z.NEVER;
});

const contextAt = () => z.object({ cluster: text, user: setting });

const clusterAt = (folder: string) =>
  z.object({
    server: serverUrl,
    'certificate-authority': fileIn(folder),
    'certificate-authority-data': setting,
    'insecure-skip-tls-verify': toggle,
    'tls-server-name': setting,
    'proxy-url': setting,
    extensions: listOf(z.object({ name: text, extension: z.unknown().optional() })),
  });

const execAt = (folder: string) =>
  z.object({
    apiVersion: text,
    // A bare name is looked up on PATH.
    command: text.transform((name) => (path.basename(name) === name ? name : path.resolve(folder, name))),
    args: listOf(text),
    env: listOf(z.object({ name: text, value: maybe(text) })),
    installHint: setting,
    provideClusterInfo: toggle,
  });

const userAt = (folder: string) =>
  z.object({
    'client-certificate': fileIn(folder),
    'client-certificate-data': setting,
    'client-key': fileIn(folder),
    'client-key-data': setting,
    token: setting,
    tokenFile: fileIn(folder),
    username: setting,
    password: maybe(text),
    as: setting,
    'as-uid': setting,
    'as-groups': listOf(text),
    'as-user-extra': maybe(z.record(z.string(), listOf(text))),
    exec: maybe(execAt(folder)),
    'auth-provider': maybe(z.object({ name: text, config: textMap })),
  });

export type ExecPlugin = z.infer<ReturnType<typeof execAt>>;

/** Where one API server is, and who to be there, under the kubeconfig's own names. */
export interface Access {
  cluster: z.infer<ReturnType<typeof clusterAt>>;
  user: z.infer<ReturnType<typeof userAt>> & { name?: string; file?: string };
}

/** A kubeconfig is read for each agent's request, and building its schemas costs more than the rest of that. */
const kept = <T>(schemaAt: (folder: string) => T) => memoiseRecent(schemaAt, 100);
const SCHEMAS = { context: kept(contextAt), cluster: kept(clusterAt), user: kept(userAt) };

function inCluster(): Access {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: clusterAt('/').parse({ server, 'certificate-authority': SERVICE_ACCOUNT.caFile }),
    user: userAt('/').parse({ tokenFile: SERVICE_ACCOUNT.tokenFile }),
  };
}

export async function accessTo(target: KubernetesTarget): Promise<Access> {
  if ('inCluster' in target) return inCluster();
  const config = await loadKubeconfig(target.kubeconfigFiles);
  const { cluster, user: name } = entryOf(config, 'context', target.context, SCHEMAS.context);
  return {
    cluster: entryOf(config, 'cluster', cluster, SCHEMAS.cluster),
    user:
      name && config.user.has(name)
        ? { ...entryOf(config, 'user', name, SCHEMAS.user), name }
        : userAt('/').parse({}),
  };
}

export const asAnonymous = ({ cluster }: Access): Access => ({ cluster, user: userAt('/').parse({}) });

/** The server's URL without its credentials, and without a final slash. */
export const serverOf = ({ cluster: { server } }: Access): string =>
  server.origin + server.pathname.replace(/\/+$/, '');
