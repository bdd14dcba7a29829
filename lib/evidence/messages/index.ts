import { CNI_MESSAGES } from './cni';
import { CONTROL_PLANE_MESSAGES } from './control-plane';
import { ETCD_MESSAGES } from './etcd';
import { FLANNEL_MESSAGES } from './flannel';
import { JOINING_MESSAGES } from './joining';
import { NODE_MESSAGES } from './nodes';
import { OWN_NODE_MESSAGES } from './own-node';
import { TRAFFIC_MESSAGES } from './traffic';
import type { Message } from './message';

const TABLE = [
  ...CNI_MESSAGES,
  ...CONTROL_PLANE_MESSAGES,
  ...ETCD_MESSAGES,
  ...FLANNEL_MESSAGES,
  ...JOINING_MESSAGES,
  ...NODE_MESSAGES,
  ...OWN_NODE_MESSAGES,
  ...TRAFFIC_MESSAGES,
];

export type EventType = (typeof TABLE)[number]['type'];

/** Programs' own words, old and new. */
export const MESSAGES: readonly (Message & { type: EventType })[] = TABLE;
