import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { ApiError } from './api-types';
import { causeOf } from './errors';
import { CLIENT_ADDRESS, REQUESTED_PATH } from './login/session';
import { newPolicy, POLICY_HEADER, SECURITY_HEADERS } from './security-headers';
import { isUnderLinks, LINK_HEADERS, linkPageOf } from './share-links';
import { whyForeign } from './site';
import { type Site } from '@/lib/net/site';

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Choose another with --port',
  EACCES: 'this user may not use that port. Choose one above 1023 with --port',
  EADDRNOTAVAIL: 'this machine has no such address. Check --host',
  ENOTFOUND: 'that name does not resolve. Check --host',
};

/** Longer than proxies keep an idle connection. One that reused it as it closed would answer 502. */
const KEEP_ALIVE_MS = 95_000;

function refuse(response: ServerResponse, status: number, error: ApiError['error']): void {
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify({ error }));
}

function isDecodable(url: string): boolean {
  try {
    decodeURIComponent(url.split('?')[0] ?? '');
    return true;
  } catch {
    return false;
  }
}

/** Holds the port from now on, and answers 503 until it is given the app. */
export async function listen(site: Site): Promise<{ server: Server; serveApp(app: RequestListener): void }> {
  let app: RequestListener | undefined;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    // Next takes the nonce for its scripts from the request's header.
    const policy = (request.headers[POLICY_HEADER] = newPolicy());
    response.setHeaders(SECURITY_HEADERS).setHeader(POLICY_HEADER, policy);
    if (isUnderLinks(request.url ?? '')) {
      response.setHeaders(LINK_HEADERS);
      request.url = linkPageOf(request.url ?? '');
    }
    const foreign = whyForeign(site, request.headers);
    if (foreign) return refuse(response, 403, foreign);
    if (!isDecodable(request.url ?? '')) {
      return refuse(response, 400, {
        code: 'bad-path',
        message: 'A "%" in a path must be written as "%25".',
      });
    }
    if (!app) return refuse(response, 503, { code: 'starting', message: 'Plumbline is starting.' });
    request.headers[REQUESTED_PATH] = request.url;
    request.headers[CLIENT_ADDRESS] = request.socket.remoteAddress ?? '';
    app(request, response);
  });
  await once(server.listen(site.port, site.host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = LISTEN_FAILURES[error.code ?? ''] ?? causeOf(error);
    throw new Error(`Cannot listen on ${site.host} port ${site.port}: ${cause}.`);
  });
  return { server, serveApp: (loaded) => (app = loaded) };
}
