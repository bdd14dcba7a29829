import type { Format } from '@/lib/parse/format';

export const LOG_FORMATS: Format[] = [];
