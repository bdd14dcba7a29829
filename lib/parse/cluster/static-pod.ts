import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Document } from '@/lib/parse/documents';
import type { Found } from '@/lib/parse/format';
import { readManifestProxy } from '@/lib/parse/host/proxy-variables';
import { ApiObject } from '@/lib/parse/kubernetes/api-object';
import { readProgram } from '@/lib/parse/kubernetes/program';
import { isRecord } from '@/lib/parse/kubernetes/values';
import type { Section } from '@/lib/parse/transcript/section';

const MANIFESTS = '/etc/kubernetes/manifests';
const IN_MANIFESTS = /(?:^|\/)(?:pod-)?manifests\/([^/]+)$/;

/** A Pod that the API returned has a version, a node or a phase. */
function isUnserved(pod: Record<string, unknown>): boolean {
  const has = (part: unknown, key: string) => isRecord(part) && Boolean(part[key]);
  return !has(pod.metadata, 'resourceVersion') && !has(pod.spec, 'nodeName') && !has(pod.status, 'phase');
}

/** A manifest says what its host's kubelet should run, not that a pod exists. False for any other document. */
export function readStaticPod({ document, line }: Document, section: Section, found: Found): boolean {
  if (!isRecord(document) || document.kind !== 'Pod' || !isUnserved(document)) return false;
  const object = new ApiObject('Pod', document);
  const read = readProgram(object, { name: object.name, namespace: object.namespace }, true);
  const { path = '' } = section;
  const fileName = IN_MANIFESTS.exec(path)?.[1];
  if (!read && !fileName) return false;
  const at = { number: line, text: '' };
  found.problems.push(...object.problems);
  if (read) {
    const { program, flags, version } = read;
    found.add('program', { program, flags, version, host: section.host ?? UNNAMED_HOST }, at);
    if (program === 'kube-apiserver') readManifestProxy(found, section.lines, `${MANIFESTS}/${program}.yaml`);
  }
  const isOwnPath = path.startsWith('/') && (fileName !== undefined || section.commands.length > 0);
  const usual = `${MANIFESTS}/${fileName ?? `${read?.program}.yaml`}`;
  found.add('file', { path: isOwnPath ? path : usual, exists: true }, at);
  if (fileName && object.name)
    found.add('manifest', { file: isOwnPath ? path : usual, pod: object.name }, at);
  return true;
}
