import { CLUSTER_FORMATS, DOCUMENT_FORMATS } from './cluster';
import type { Format } from './format';
import { HOST_FORMATS } from './host';
import { LOG_FORMATS } from './logs';
import { TRAFFIC_FORMATS } from './traffic';

/** In the order in which they get a section. Documents and logs are the bulk of any large input, so they go first. */
export const FORMATS: Format[] = [
  ...DOCUMENT_FORMATS,
  ...LOG_FORMATS,
  ...TRAFFIC_FORMATS,
  ...CLUSTER_FORMATS,
  ...HOST_FORMATS,
];
