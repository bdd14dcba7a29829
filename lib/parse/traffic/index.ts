import type { Format } from '@/lib/parse/format';

export const TRAFFIC_FORMATS: Format[] = [];
