import type { Severity } from '@/lib/checks/finding';
import type { Mute } from '@/lib/report/mutes';
import type { Report, Verdict } from '@/lib/report/report';

/** A finding that appeared or cleared with a snapshot. Symptoms are left out. */
export interface FindingEvent {
  id: string;
  severity: Severity;
  title: string;
}

export interface SnapshotSummary {
  id: string;
  createdAt: string;
  /** The name that an operator gave it. */
  label: string | null;
  pinned: boolean;
  /** It has a share link in force. */
  shared: boolean;
  verdict: Verdict;
  machines: number;
  appeared: FindingEvent[];
  cleared: FindingEvent[];
}

/** GET /api/v1/clusters/:name/snapshots?before=ID, newest first. `more` says that older ones exist. */
export interface HistoryPage {
  snapshots: SnapshotSummary[];
  total: number;
  more: boolean;
}

/** GET /api/v1/snapshots/:id. */
export interface StoredReport extends Report {
  stored: Pick<SnapshotSummary, 'id' | 'label' | 'pinned'> & {
    /** The live cluster whose history it is in. */
    cluster: string | null;
    /** The snapshot whose evidence today's checks were run on to make this one. */
    recheckOf: string | null;
    imported: boolean;
  };
}

/** GET /api/v1/shares answers `{ shares }`. A link's secret is shown once, when it is made. */
export interface ShareSummary {
  id: string;
  snapshotId: string;
  /** The cluster's or the snapshot's name, to know it by. */
  title: string;
  pseudonyms: boolean;
  createdAt: string;
  expiresAt: string;
}

/** The body of POST /api/v1/snapshots/:id/shares, which may be empty. It answers 201 `{ id, url, expiresAt }`. */
export interface ShareRequest {
  expiresInSeconds?: number;
  pseudonyms?: boolean;
  /** What the link opens on, by the names in the report that is shared. */
  selection?: Selection;
}

export interface Selection {
  node?: string;
  finding?: string;
}

/** All that a share link or an offline file shows. */
export interface SharedReport {
  report: Report;
  selection: Selection;
  pseudonyms: boolean;
  expiresAt: string | null;
}

/** GET /api/v1/clusters/:name/mutes answers `{ mutes }`. Those of plumbline.yaml can be changed only there. */
export interface MuteSummary extends Mute {
  from: 'dashboard' | 'settings';
}
