import type { Message } from './message';

const NAME = String.raw`([a-z\d][a-z\d.-]{0,252})`;
const QUOTE = String.raw`\\{0,3}"?`;

/** Lines in which an agent says which node it runs on. They place a log that has no prompt or prefix. */
export const OWN_NODE_MESSAGES = [
  {
    type: 'own-node-named',
    clues: ['Kubernetes Subnet Manager - '],
    pattern: new RegExp(`Subnet Manager - ${NAME}`),
  },
  {
    type: 'own-node-named',
    clues: ['pod cidr not assigned', 'PodCIDR of the '],
    pattern: new RegExp(`(?:node|PodCIDR of the) ${QUOTE}${NAME}${QUOTE} (?:pod cidr|node)`),
  },
  {
    type: 'own-node-named',
    clues: [
      'Using NODENAME environment for node name ',
      'Using stored node name ',
      'Determined node name: ',
      'Using node name: ',
    ],
    pattern: new RegExp(`node name:? ${NAME}(?: from |$)`),
  },
  {
    type: 'own-node-named',
    clues: ['Attempting to register node', 'Successfully registered node'],
    pattern: new RegExp(`register(?:ed)? node(?:" node=| )${QUOTE}${NAME}`),
  },
] as const satisfies readonly Message[];
