import type { Agent } from 'node:http';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
// Once bundled, a CommonJS package has its named exports only under a static import.
import { SocksProxyAgent } from 'socks-proxy-agent';
import { guardFor } from '@/lib/sources/http-guard';

export function proxyAgent(server: URL, proxy: URL, signal: AbortSignal): Agent {
  const toProxy = { ...guardFor(proxy), signal };
  if (proxy.protocol.startsWith('socks')) {
    // Go's socks5 lets the proxy resolve names, which this library calls socks5h.
    const resolving = proxy.href.replace(/^socks5:/, 'socks5h:');
    return new SocksProxyAgent(resolving, { keepAlive: true, socketOptions: toProxy });
  }
  const options = { keepAlive: true, proxy, proxyRequestOptions: { headers: {}, ...toProxy } };
  return server.protocol === 'http:' ? new HttpProxyAgent(options) : new HttpsProxyAgent(options);
}
