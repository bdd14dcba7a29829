import type { Message } from './message';

export const ETCD_MESSAGES = [
  { type: 'etcd-space-exceeded', clues: ['mvcc: database space exceeded'] },
] as const satisfies readonly Message[];
