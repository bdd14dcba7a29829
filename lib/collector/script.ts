import { readFileSync } from 'node:fs';
import { canonicalIp } from '@/lib/net/range';
import { hostOf, isMetadataAddress } from '@/lib/net/scope';
import { sh } from '@/lib/util/shell';

const PARTS = [
  'start',
  'running',
  'secrets',
  'machine',
  'network',
  'firewall',
  'cni',
  'programs',
  'certificates',
  'logs',
  'etcd',
  'endpoint',
  'report',
];

/** The build copies the parts beside the bundles, so the same path holds there. */
export const COLLECTOR_SCRIPT = PARTS.map((part) =>
  readFileSync(new URL(`parts/${part}.sh`, import.meta.url), 'utf8'),
).join('\n');

const NO_ENDPOINT = "API_HOST='' API_PORT=''";
const HOST_AND_PORT = /^(?:[a-z\d][a-z\d.-]{0,252}|\[[\da-f:.]{2,45}\]):(\d{1,5})$/i;

/** The script for a host that is to join. It also tries `apiEndpoint`, "host:port", if that is safe to dial. */
export function collectorScript({ apiEndpoint }: { apiEndpoint: string | null }): string {
  const port = Number(HOST_AND_PORT.exec(apiEndpoint ?? '')?.[1]);
  const host = apiEndpoint && port ? hostOf(apiEndpoint) : undefined;
  if (!host || (canonicalIp(host) && isMetadataAddress(host))) return COLLECTOR_SCRIPT;
  return COLLECTOR_SCRIPT.replace(NO_ENDPOINT, sh`API_HOST=${host} API_PORT=${port}`);
}
