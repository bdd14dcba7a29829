import type { Message } from './message';

export const CONTROL_PLANE_MESSAGES = [
  { type: 'certificate-time-invalid', clues: ['certificate has expired or is not yet valid'] },
] as const satisfies readonly Message[];
