import type { Format } from '@/lib/parse/format';

export const HOST_FORMATS: Format[] = [];
