import type { Report, Verdict } from '@/lib/report/report';

/** GET /api/v1/clusters answers `{ clusters: ClusterSummary[] }`, and contacts no cluster to do so. */
export interface ClusterSummary {
  name: string;
  /** The one that the dashboard opens on. */
  current: boolean;
  /** Null until the cluster has been opened and read. */
  verdict: Verdict | null;
}

/** GET /api/v1/clusters/:name/report and POST /api/v1/clusters/:name/refresh. */
export interface LiveReport extends Report {
  /** The newest stored snapshot, and so when the cluster last changed. Null if none could be stored. */
  snapshot: { id: string; createdAt: string } | null;
  /** Why the newest change could not be stored. */
  storeError?: string;
}

/** GET /api/v1/examples answers `{ examples: ExampleSummary[] }`; /api/v1/examples/:name/report a Report. */
export interface ExampleSummary {
  name: string;
  title: string;
  description: string;
}

/** The body of every answer with a status of 400 or above. */
export interface ApiError {
  error: { code: string; message: string };
}
