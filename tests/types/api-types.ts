// Run by `tsc`, which fails when a line marked as an error compiles.
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { z } from 'zod';
import type { ApiObject } from '@/lib/parse/kubernetes/api-object';
import { schemaOf } from '@/lib/parse/kubernetes/api-types';
import { listOf, maybe, text } from '@/lib/parse/kubernetes/values';
import * as wire from '@/lib/sources/kubernetes/protobuf/message';

declare const node: ApiObject<V1Node>;

node.field('spec.providerID', text);
// @ts-expect-error A misspelt path.
node.field('spec.providerId', text);

node.field('spec', z.object({ taints: listOf(z.object({ key: text }).transform(({ key }) => key)) }));
// @ts-expect-error A misspelt field, under a list and a transform.
node.field('spec', z.object({ taints: listOf(z.object({ kye: text }).transform(({ kye }) => kye)) }));
// @ts-expect-error A list where the API has an object.
node.field('status.nodeInfo', listOf(text));

schemaOf<V1Pod>()(z.object({ spec: maybe(z.object({ nodeName: text })) }));
// @ts-expect-error A Node's field.
schemaOf<V1Pod>()(z.object({ spec: maybe(z.object({ podCIDR: text })) }));

export const messages: wire.Message<V1Node>[] = [
  { 2: wire.object('spec', { 5: wire.objects('taints', { 1: wire.text('key') }) }) },
  // @ts-expect-error A misspelt field.
  { 2: wire.object('spec', { 5: wire.objects('taints', { 1: wire.text('kye') }) }) },
  // @ts-expect-error A misspelt object.
  { 2: wire.object('spce', {}) },
  // @ts-expect-error A flag read as text.
  { 2: wire.object('spec', { 4: wire.text('unschedulable') }) },
];
