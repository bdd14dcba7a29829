import { setMaxListeners } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { proxyFor } from './proxy';
import type { Failure, FailureCode } from '@/lib/evidence/facts';

/** The way to one server, direct or through a proxy, over connections that stay open until `close`. */
export interface Route {
  agent: http.Agent;
  /** Blames the proxy for those failures of a connection that are the proxy's. */
  explain(failure: Failure): Failure;
  close(): void;
}

/** Behind a proxy, the server's own name is never resolved and its port never dialled from here. */
const FAILURES_OF_PROXY: FailureCode[] = ['dns', 'no-route', 'refused', 'other'];

function throughProxy(failure: Failure, server: URL, { protocol, host }: URL): Failure {
  const proxy = `${protocol}//${host}`;
  const hint = `If the server can be reached directly, add ${server.hostname} to NO_PROXY, or remove the kubeconfig's proxy-url.`;
  if (failure.code === 'timeout' || failure.code === 'reset') {
    return { ...failure, message: `${failure.message} It was contacted through the proxy ${proxy}.`, hint };
  }
  if (!FAILURES_OF_PROXY.includes(failure.code)) return failure;
  const status = /Bad response: (\d+)/.exec(failure.message)?.[1];
  const cause = status ? `It answered with HTTP ${status}.` : failure.message.replace(server.origin, proxy);
  return { code: 'proxy', message: `The proxy ${proxy} did not connect to ${server.origin}. ${cause}`, hint };
}

export async function routeTo(server: URL, proxyUrl?: string): Promise<Route> {
  const proxy = proxyFor(server, proxyUrl, process.env);
  // An agent does not know a connection that is still waiting for its proxy's answer.
  const waiting = new AbortController();
  setMaxListeners(0, waiting.signal);
  const agent = proxy
    ? (await import('./proxy-agent')).proxyAgent(server, proxy, waiting.signal)
    : new (server.protocol === 'http:' ? http : https).Agent({ keepAlive: true });
  return {
    agent,
    explain: (failure) => (proxy ? throughProxy(failure, server, proxy) : failure),
    close() {
      agent.destroy();
      waiting.abort();
    },
  };
}
