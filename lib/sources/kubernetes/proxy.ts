import { misconfigured } from './kubeconfig';
import { canonicalIp, contains, parseRange } from '@/lib/net/range';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';

type Env = Record<string, string | undefined>;

/** Go's rules, which unlike most libraries' take address ranges: clusters are usually exempted by range. */
function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const range = parseRange(entry);
  if (range) return canonicalIp(host) !== undefined && contains(range, host);
  const [, name = '', onlyPort] = /^\*?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (name === '' || (onlyPort && onlyPort !== port)) return false;
  return name.startsWith('.') ? host.endsWith(name) : host === hostOf(name) || host.endsWith(`.${name}`);
}

function proxyFromEnv(server: URL, env: Env): string | undefined {
  const isPlain = server.protocol === 'http:';
  const host = hostOf(server.href) ?? '';
  const port = server.port || (isPlain ? '80' : '443');
  const exemptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if (isLoopbackHost(host) || exemptions.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return isPlain ? env.HTTP_PROXY || env.http_proxy : env.HTTPS_PROXY || env.https_proxy;
}

/** The proxy that kubectl would use: the kubeconfig's `proxy-url`, else the environment's. */
export function proxyFor(server: URL, proxyUrl: string | undefined, env: Env): URL | undefined {
  const setting = proxyUrl ?? proxyFromEnv(server, env);
  if (!setting) return undefined;
  const proxy = URL.parse(setting.includes('://') ? setting : `http://${setting}`);
  if (proxy && /^(https?|socks5h?):$/.test(proxy.protocol)) return proxy;
  const name = proxyUrl ? "The kubeconfig's proxy-url" : 'The proxy in HTTPS_PROXY or HTTP_PROXY';
  throw misconfigured(`${name} is not an http, https or socks5 URL.`);
}
