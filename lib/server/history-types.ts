import type { Mute } from '@/lib/report/mutes';
import type { Report } from '@/lib/report/report';
import type { SnapshotSummary } from '@/lib/store/history-store';
import type { Selection } from '@/lib/store/share-store';

export type { FindingEvent } from '@/lib/store/finding-events';
export type { HistoryPage, SnapshotSummary } from '@/lib/store/history-store';
export type { Selection, SharedReport, ShareSummary } from '@/lib/store/share-store';

/** GET /api/v1/snapshots/:id. */
export interface StoredReport extends Report {
  stored: Pick<SnapshotSummary, 'id' | 'label' | 'pinned'> & {
    /** The live cluster whose history it is in. */
    cluster: string | null;
    /** The snapshot whose evidence today's checks were run on to make this one. */
    recheckOf: string | null;
    imported: boolean;
    /** The snapshot that this one was made from, by adding evidence or naming a host. */
    earlier?: string;
  };
}

/** The body of POST /api/v1/snapshots/:id/shares, which may be empty. It answers 201 `{ id, url, expiresAt }`. */
export interface ShareRequest {
  expiresInSeconds?: number;
  pseudonyms?: boolean;
  /** What the link opens on, by the names in the report that is shared. */
  selection?: Selection;
}

/** GET /api/v1/clusters/:name/mutes answers `{ mutes }`. Those of plumbline.yaml can be changed only there. */
export interface MuteSummary extends Mute {
  from: 'dashboard' | 'settings';
}
