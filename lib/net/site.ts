/** Where the dashboard is served. */
export interface Site {
  /** The address or name that it listens on. */
  host: string;
  port: number;
  /** The origin that users reach it at, through a proxy or by a name. */
  publicUrl?: string;
}

/** Where it answers on its own machine, past any proxy. */
export function directUrlOf({ host, port }: Site): string {
  if (host === '0.0.0.0') return `http://127.0.0.1:${port}`;
  if (host === '::') return `http://[::1]:${port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** An address to open in a browser. */
export const urlOf = (site: Site): string => site.publicUrl ?? directUrlOf(site);
