import { readFileSync } from 'node:fs';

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
  'report',
];

/** The build copies the parts beside the bundles, so the same path holds there. */
export const COLLECTOR_SCRIPT = PARTS.map((part) =>
  readFileSync(new URL(`parts/${part}.sh`, import.meta.url), 'utf8'),
).join('\n');
