import { z } from 'zod';
import type { KindReader } from './api-object';
import { booleanText, cidr, listOf, maybe, text, toggle, wholeNumber } from './values';
import type { CalicoBlockFact } from '@/lib/evidence/facts';
import { familyOf, formatAddress, toRange } from '@/lib/net/range';

export const DEFAULT_BLOCK_SIZE = { 4: 26, 6: 122 };

const mode = maybe(z.enum(['Always', 'CrossSubnet', 'Never', ''])).transform((value) => value || 'Never');

const pool = z.object({
  cidr,
  blockSize: maybe(wholeNumber.max(128)),
  ipipMode: mode,
  vxlanMode: mode,
  disabled: toggle,
  natOutgoing: toggle,
  allowedUses: listOf(text),
});

export const ipPoolReader: KindReader = {
  lists: ['calicoPool'],
  read(object) {
    const spec = object.field('spec', pool);
    if (!spec) return null;
    const { allowedUses, blockSize, ...settings } = spec;
    const fact = {
      name: object.name,
      ...settings,
      blockSize: blockSize || DEFAULT_BLOCK_SIZE[familyOf(spec.cidr)],
      forWorkloads: allowedUses.length === 0 || allowedUses.includes('Workload'),
      v3: object.apiVersion.startsWith('projectcalico.org/') || undefined,
    };
    return { calicoPool: [fact] };
  },
};

/** A string in one API group and a boolean in the other. */
const deleted = z.preprocess((value) => value || false, booleanText);

const affinity = z.object({ cidr, node: text, state: maybe(text), type: maybe(text), deleted });

export const blockAffinityReader: KindReader = {
  lists: ['calicoBlock'],
  read(object) {
    const spec = object.field('spec', affinity);
    if (!spec) return null;
    // Several nodes may have a pending claim on one block; only one of them gets it.
    if (spec.deleted || spec.state?.startsWith('pending')) return {};
    return { calicoBlock: [{ cidr: spec.cidr, node: spec.type === 'virtual' ? null : spec.node }] };
  },
};

const block = z.object({
  cidr,
  affinity: maybe(text),
  deleted,
  allocations: listOf(wholeNumber.nullable()),
  attributes: listOf(z.object({ secondary: maybe(z.object({ node: maybe(text) })) })),
});

function borrowedFrom(spec: z.infer<typeof block>, owner: string | null): CalicoBlockFact['borrowed'] {
  const { family, first } = toRange(spec.cidr);
  return spec.allocations.flatMap((attribute, offset) => {
    const node = attribute === null ? undefined : spec.attributes[attribute]?.secondary?.node;
    return node && node !== owner ? [{ ip: formatAddress(family, first + BigInt(offset)), node }] : [];
  });
}

export const ipamBlockReader: KindReader = {
  lists: ['calicoBlock'],
  read(object) {
    const spec = object.field('spec', block);
    if (!spec) return null;
    if (spec.deleted) return {};
    const node = /^host:(.+)$/.exec(spec.affinity ?? '')?.[1] ?? null;
    const full = (spec.allocations.length > 0 && !spec.allocations.includes(null)) || undefined;
    return { calicoBlock: [{ cidr: spec.cidr, node, borrowed: borrowedFrom(spec, node), full }] };
  },
};
