/** Objects that were saved without their kind, or in the API server's internal form. */
import type { ObjectType } from './kinds';
import { isRecord } from './values';

/** A field that no other kind has. */
const SHAPES: [section: string, field: string, type: ObjectType][] = [
  ['status', 'nodeInfo', { apiVersion: 'v1', kind: 'Node' }],
  ['spec', 'containers', { apiVersion: 'v1', kind: 'Pod' }],
  ['spec', 'finalizers', { apiVersion: 'v1', kind: 'Namespace' }],
  ['status', 'desiredNumberScheduled', { apiVersion: 'apps/v1', kind: 'DaemonSet' }],
  ['spec', 'networkType', { apiVersion: 'config.openshift.io/v1', kind: 'Network' }],
];

export function typeByShape(raw: Record<string, unknown>): ObjectType | undefined {
  if (!isRecord(raw.metadata)) return undefined;
  return SHAPES.find(([section, field]) => isRecord(raw[section]) && field in raw[section])?.[2];
}

/** Their keys are the user's own. */
const MAPS = new Set(['labels', 'annotations', 'NodeSelector']);

/** PodCIDR is podCIDR, and OSImage is osImage. */
const lowerFirstWord = (key: string) =>
  key.replace(/^[A-Z]+(?=[A-Z][a-z]|$)|^[A-Z]/, (word) => word.toLowerCase());

const DEEPEST_FIELD = 16;

function withApiKeys(value: unknown, depth = 0): unknown {
  if (depth > DEEPEST_FIELD) return undefined;
  if (Array.isArray(value)) return value.map((item) => withApiKeys(item, depth + 1));
  if (!isRecord(value)) return value;
  const fields = Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== '')
      .map(([key, field]) => [lowerFirstWord(key), MAPS.has(key) ? field : withApiKeys(field, depth + 1)]),
  );
  const { securityContext } = fields;
  return isRecord(securityContext) ? { hostNetwork: securityContext.hostNetwork, ...fields } : fields;
}

/** Until 1.10 or so, `cluster-info dump` printed Go's own field names, with the metadata inline. */
export function inApiForm(document: unknown): unknown {
  if (!isRecord(document) || !Array.isArray(document.Items)) return document;
  const items = document.Items.filter(isRecord).map(({ Spec, Status, ...metadata }) => ({
    metadata,
    spec: withApiKeys(Spec),
    status: withApiKeys(Status),
  }));
  return { kind: 'List', items };
}
