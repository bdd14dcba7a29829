import type { Message } from './message';

export const CNI_MESSAGES = [
  { type: 'ipam-range-full', clues: ['no IP addresses available in range set'] },
] as const satisfies readonly Message[];
