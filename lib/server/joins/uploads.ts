import { combine, type Evidence } from '@/lib/evidence/evidence';
import { mask } from '@/lib/evidence/mask';
import { isHostKind } from '@/lib/evidence/facts';
import { recogniseReplacementOutput } from '@/lib/join/replacement-output';
import { decodeText, plainText } from '@/lib/parse/text';
import type { Refused } from '@/lib/server/errors';
import { dated } from '@/lib/server/join-added';
import { extended } from '@/lib/server/pieces';
import { parseUpload, whyUnusable, type Upload } from '@/lib/server/upload';
import type { JoinRecord, JoinUpload } from '@/lib/store/join-store';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { now } from './record';

const NO_HOST: Refused = {
  refused: 'nothing-usable',
  message: 'Nothing in this describes a host. Run the collector on the new host, and send what it prints.',
};

const backupsIn = ({ files }: Upload): Evidence[] =>
  files.map(({ name, bytes }) => recogniseReplacementOutput(mask(plainText(decodeText(bytes))), name));

export async function readJoinUpload(
  { newcomer }: JoinRecord,
  kind: JoinUpload['kind'],
  upload: Upload,
): Promise<JoinUpload | Refused> {
  const parsed = await parseUpload({ ...upload, host: upload.host ?? newcomer.name });
  const evidence = newcomer.replaces && kind === 'output' ? combine([parsed, ...backupsIn(upload)]) : parsed;
  const lacksHost = kind === 'host-report' && !evidence.observations.some((seen) => isHostKind(seen.kind));
  return whyUnusable(evidence) ?? (lacksHost ? NO_HOST : { kind, addedAt: now(), evidence });
}

export const hostReportIn = (uploads: JoinUpload[]): JoinUpload | undefined =>
  uploads.find(({ kind }) => kind === 'host-report');

/** A prompt gives the hostname, which need not be the Node's name. One host that the cluster does not know is the newcomer. */
export function underNodeName(upload: JoinUpload, name: string, { machines }: Topology): JoinUpload {
  const { sources, observations: given } = upload.evidence;
  const hosts = unique(given.flatMap(({ kind, origin }) => (isHostKind(kind) ? (origin.host ?? []) : [])));
  const [stranger, another] = hosts.filter((host) => host !== name && !machines.find(host));
  if (!stranger || another) return upload;
  const observations = given.map((seen) =>
    seen.origin.host === stranger ? { ...seen, origin: { ...seen.origin, host: name } } : seen,
  );
  return { ...upload, evidence: { sources, observations } };
}

export const evidenceIn = (uploads: JoinUpload[]): Evidence =>
  uploads.map(({ evidence, addedAt }) => dated(evidence, addedAt)).reduce(extended, combine([]));
