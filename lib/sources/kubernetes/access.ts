import { isIPv6 } from 'node:net';
import path from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import { z } from 'zod';
import { entryOf, loadKubeconfig } from './kubeconfig';
import { SERVICE_ACCOUNT } from './service-account';
import { listOf, maybe, text, textMap, toggle } from '@/lib/parse/kubernetes/values';
import type { KubernetesTarget } from '@/lib/sources/target';

/** To kubectl an empty setting is a missing one. */
const setting = maybe(text).transform((value) => value?.trim() || undefined);

const serverUrl = text.transform((value, context) => {
  const url = URL.parse(value.includes('://') ? value : `https://${value.trim()}`);
  if (url && /^https?:$/.test(url.protocol)) return url.href;
  context.addIssue('it is not an http or https URL');
  return z.NEVER;
});

const contextEntry = z.object({ cluster: text, user: setting });

// The library checks no value, so it is given only what these have passed.
const clusterEntry = z.object({
  server: serverUrl,
  'certificate-authority': setting,
  'certificate-authority-data': setting,
  'insecure-skip-tls-verify': toggle,
  'tls-server-name': setting,
  'proxy-url': setting,
  extensions: listOf(z.object({ name: text, extension: z.unknown().optional() })),
});

const execPlugin = z.object({
  apiVersion: text,
  command: text,
  args: listOf(text),
  env: listOf(z.object({ name: text, value: maybe(text) })),
  installHint: setting,
  provideClusterInfo: toggle,
});

const userEntry = z.object({
  'client-certificate': setting,
  'client-certificate-data': setting,
  'client-key': setting,
  'client-key-data': setting,
  token: setting,
  tokenFile: setting,
  username: setting,
  password: maybe(text),
  as: setting,
  'as-uid': setting,
  'as-groups': listOf(text),
  'as-user-extra': maybe(z.record(z.string(), listOf(text))),
  exec: maybe(execPlugin),
  'auth-provider': maybe(z.object({ name: text, config: textMap })),
});

export type ExecPlugin = z.infer<typeof execPlugin>;

type ClusterEntry = z.infer<typeof clusterEntry> & { file: string };
type UserEntry = z.infer<typeof userEntry> & { file: string };

/** Where one API server is, and who to be there: the library's entries, with the settings that it does not know. */
export interface Access {
  cluster: Cluster & Pick<ClusterEntry, 'extensions'>;
  user: Omit<User, 'exec' | 'authProvider'> &
    Partial<Pick<UserEntry, 'file' | 'tokenFile' | 'as-uid' | 'as-groups' | 'as-user-extra' | 'exec'>> & {
      authProvider?: UserEntry['auth-provider'];
    };
}

const NOBODY = { name: '' };

async function clusterFrom(entry: ClusterEntry): Promise<Access['cluster']> {
  const { clusterOf } = await import('./client-node');
  return { ...clusterOf(entry, path.dirname(entry.file)), extensions: entry.extensions };
}

async function userFrom(name: string, entry: UserEntry): Promise<Access['user']> {
  const { userOf } = await import('./client-node');
  const { file, tokenFile, exec } = entry;
  const folder = path.dirname(file);
  // A bare name is looked up on PATH.
  const commandOf = (given: string) => (path.basename(given) === given ? given : path.resolve(folder, given));
  return {
    ...entry,
    ...userOf(entry, folder),
    name,
    tokenFile: tokenFile && path.resolve(folder, tokenFile),
    exec: exec && { ...exec, command: commandOf(exec.command) },
  };
}

/** The library's own would drop TLS on some ports. */
function inCluster(): Access {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  const server = serverUrl.parse(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  return {
    cluster: { name: '', server, caFile: SERVICE_ACCOUNT.caFile, skipTLSVerify: false, extensions: [] },
    user: { ...NOBODY, tokenFile: SERVICE_ACCOUNT.tokenFile },
  };
}

export async function accessTo(target: KubernetesTarget): Promise<Access> {
  if ('inCluster' in target) return inCluster();
  const config = await loadKubeconfig(target.kubeconfigFiles);
  const { cluster, user } = entryOf(config, 'context', target.context, contextEntry);
  return {
    cluster: await clusterFrom(entryOf(config, 'cluster', cluster, clusterEntry)),
    user:
      user && config.user.has(user) ? await userFrom(user, entryOf(config, 'user', user, userEntry)) : NOBODY,
  };
}

export const asAnonymous = ({ cluster }: Access): Access => ({ cluster, user: NOBODY });

/** The server's URL without its credentials, and without a final slash. */
export function serverOf({ cluster }: Access): string {
  const { origin, pathname } = new URL(cluster.server);
  return origin + pathname.replace(/\/+$/, '');
}
