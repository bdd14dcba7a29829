import type { Message } from './message';

export const TRAFFIC_MESSAGES = [
  { type: 'udp-checksum-bad', clues: ['UDP: bad checksum'] },
] as const satisfies readonly Message[];
