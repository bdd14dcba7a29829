import type { Format } from '@/lib/parse/format';
import { kubectlErrors } from './kubectl-errors';
import { log } from './log';

export const LOG_FORMATS: Format[] = [log, kubectlErrors];
