import { z } from 'zod';
import { canonicalIp, inAny } from '@/lib/net/range';
import { isLoopback, isMetadataAddress } from '@/lib/net/scope';
import type { Topology } from '@/lib/topology/topology';
import { JOIN_METHODS, JOIN_ROLES, type JoinMethod } from './types';

const DNS_SUBDOMAIN = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;

/** The name is also the value of the label kubernetes.io/hostname, which holds no more. */
const LONGEST_NAME = 63;

/** Unspecified, multicast, broadcast and IPv4-mapped addresses. */
const NOT_A_HOST = ['0.0.0.0/8', '224.0.0.0/4', '255.255.255.255/32', '::/128', '::ffff:0:0/96', 'ff00::/8'];

/** The kubelet turns a hostname into lower case too. */
export const nodeName = z
  .string('Give the name of the node.')
  .trim()
  .toLowerCase()
  .min(1, { error: 'Give the name of the node.', abort: true })
  .max(LONGEST_NAME, { error: `A node's name has at most ${LONGEST_NAME} characters.`, abort: true })
  .regex(
    DNS_SUBDOMAIN,
    "A node's name has only letters, digits, dashes and dots, and each part starts and ends with a letter or digit.",
  );

/** Other forms, such as "10.1" or "010.0.0.1", mean different addresses to different programs. */
const plainAddress = z.union([z.ipv4(), z.ipv6()]);

const isHostAddress = (ip: string): boolean =>
  !isLoopback(ip) && !isMetadataAddress(ip) && !inAny(NOT_A_HOST, ip);

const nodeAddress = z
  .string('Give the address of the node.')
  .trim()
  .refine((text) => plainAddress.safeParse(text).success, {
    error: 'Give one IPv4 or IPv6 address, such as 10.0.0.12, without a prefix length or a port.',
    abort: true,
  })
  .transform((text) => canonicalIp(text) ?? text)
  .refine(
    isHostAddress,
    'Give the address at which other nodes reach this one: not a loopback, link-local, metadata or multicast address.',
  );

const TTL_RULE = 'A token lasts a whole number of seconds, from 1 to 86400.';

export const tokenTtl = z.int(TTL_RULE).min(1, TTL_RULE).max(86400, TTL_RULE);

export const NewJoin = z
  .object({
    name: nodeName,
    address: nodeAddress,
    role: z.enum(JOIN_ROLES, `The role is ${JOIN_ROLES.join(' or ')}.`),
    method: z.enum(JOIN_METHODS, `The method is one of ${JOIN_METHODS.join(', ')}.`).optional(),
    replaces: nodeName.nullish(),
    ttlSeconds: tokenTtl.optional(),
    draft: z.boolean().optional(),
  })
  .refine(({ role, replaces }) => !replaces || role === 'control-plane', {
    error: 'Only a control-plane node can replace a master.',
    path: ['replaces'],
  });

export type NewJoin = z.infer<typeof NewJoin>;

/** Null when the installer is not known, or is one whose joins Plumbline does not guide. */
export const methodOf = ({ install }: Topology): JoinMethod | null =>
  JOIN_METHODS.find((method) => method === install.installer) ?? null;
