import type { Format } from '@/lib/parse/format';
import { probes } from './probes';

export const TRAFFIC_FORMATS: Format[] = [probes];
