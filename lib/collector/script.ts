import { readFileSync } from 'node:fs';

/** The build copies the script beside the bundles, so the same path holds there. */
export const COLLECTOR_SCRIPT = readFileSync(new URL('collector.sh', import.meta.url), 'utf8');
