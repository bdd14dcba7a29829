import type { LiveReport } from './api-types';
import type { Monitors } from './cluster-monitor';
import { causeOf } from './errors';
import { log } from './log';
import type { Mutes } from './mutes';
import type { Webhook } from './webhook';
import type { Finding } from '@/lib/checks/finding';
import type { Store } from '@/lib/store/store';

const MOST_LINES = 10;

const isRootError = ({ severity, causedBy }: Finding) => severity === 'error' && causedBy === null;

const brief = ({ id, check, title, nodes }: Finding) => ({ id, check, title, nodes });

/** Chat services read these three as markup, as in "<!channel>". */
const asText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Says when an error appears or clears: in the log, and to the webhook. */
export class Alerts {
  /** By cluster: the errors that were announced, or were there at the start, and have not cleared. */
  readonly #open = new Map<string, Map<string, Finding>>();
  readonly #lastSnapshot = new Map<string, string | undefined>();
  readonly #startedAt = new Date().toISOString();

  constructor(
    private readonly sources: { store: Store; monitors: Monitors; mutes: Mutes },
    private readonly dashboardUrl: string,
    private readonly webhook?: Webhook,
  ) {}

  /** Never rejects. */
  async consider(cluster: string): Promise<void> {
    try {
      const report = await this.sources.monitors.get(cluster)?.report();
      // A large cluster is shown before it is stored, and the link must lead to the snapshot that has the change.
      if (!report || (!report.storeError && report.snapshot?.id === this.#lastSnapshot.get(cluster))) return;
      this.#lastSnapshot.set(cluster, report.snapshot?.id);
      const { findings } = await this.sources.mutes.applied(cluster, report);
      const open = this.#open.get(cluster) ?? (await this.#openAtStart(cluster));
      this.#open.set(cluster, open);
      this.#announce(cluster, report, findings, open);
    } catch (error) {
      log.error({ cluster }, `Its changes could not be announced: ${causeOf(error)}`);
    }
  }

  async #openAtStart(cluster: string): Promise<Map<string, Finding>> {
    const { store, monitors, mutes } = this.sources;
    const identity = await monitors.get(cluster)?.identity();
    const last = identity && (await store.clusters.lastReportBefore(identity, this.#startedAt));
    const errors = last ? (await mutes.applied(cluster, last)).findings.filter(isRootError) : [];
    return new Map(errors.filter(({ muted }) => !muted).map((finding) => [finding.id, finding]));
  }

  #announce(cluster: string, report: LiveReport, findings: Finding[], open: Map<string, Finding>): void {
    // An error that is now muted, explained by another, or no longer to be judged has not cleared.
    const unjudged = new Set(
      report.checks.flatMap(({ id, outcome }) => (outcome === 'needs-evidence' ? id : [])),
    );
    const present = new Set(findings.filter(({ severity }) => severity === 'error').map(({ id }) => id));
    const appeared = findings.filter(
      (finding) => isRootError(finding) && !finding.muted && !open.has(finding.id),
    );
    const cleared = [...open.values()].filter(({ id, check }) => !present.has(id) && !unjudged.has(check));
    if (appeared.length + cleared.length === 0) return;
    for (const finding of appeared) open.set(finding.id, finding);
    for (const { id } of cleared) open.delete(id);

    const snapshot = report.storeError ? null : (report.snapshot?.id ?? null);
    const url = `${this.dashboardUrl}/${snapshot ? `snapshots/${snapshot}` : `clusters/${encodeURIComponent(cluster)}`}`;
    const lines = [
      ...appeared.map(({ title }) => `Error in ${cluster}: ${title}`),
      ...cleared.map(({ title }) => `Cleared in ${cluster}: ${title}`),
    ];
    for (const line of lines) log.info({ cluster, snapshot }, line);
    const rest = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
    const text = asText([...lines.slice(0, MOST_LINES), ...rest, url].join('\n'));
    this.webhook?.send({
      text,
      cluster,
      snapshot,
      url,
      appeared: appeared.map(brief),
      cleared: cleared.map(brief),
    });
  }
}
