import type { LiveReport } from './api-types';
import type { Monitors } from './cluster-monitor';
import { causeOf } from './errors';
import { log } from './log';
import type { Mutes } from './mutes';
import type { Webhook } from './webhook';
import type { Finding } from '@/lib/checks/finding';
import { faultsOf, regrouped, without, type Fault } from '@/lib/report/faults';
import type { BriefFinding } from '@/lib/report/verdict';
import type { Store } from '@/lib/store/store';

const MOST_LINES = 10;

const isError = ({ severity }: Finding) => severity === 'error';

const alarmsIn = (findings: Finding[]): Fault[] =>
  findings
    .filter((finding) => isError(finding) && finding.causedBy === null && !finding.muted)
    .flatMap(faultsOf);

const brief = ({ id, check, title, nodes }: BriefFinding) => ({ id, check, title, nodes });

/** Chat services read these three as markup, as in "<!channel>". */
const asText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Says when an error appears or clears: in the log, and to the webhook. */
export class Alerts {
  /** By cluster: the errors that were announced, or were there at the start, and have not cleared. */
  readonly #open = new Map<string, Fault[]>();
  /** By cluster: the first report that had its newest snapshot. */
  readonly #stored = new Map<string, LiveReport>();
  readonly #startedAt = new Date().toISOString();

  constructor(
    private readonly sources: { store: Store; monitors: Monitors; mutes: Mutes },
    private readonly dashboardUrl: string,
    private readonly webhook?: Webhook,
  ) {}

  /** Never rejects. */
  async consider(cluster: string): Promise<void> {
    try {
      const newest = await this.sources.monitors.get(cluster)?.report();
      if (!newest) return;
      // A large cluster is shown before it is stored, and the link must lead to the snapshot that has the change.
      // The stored one is still looked at again, since a mute may have ended.
      const stored = this.#stored.get(cluster);
      const isSame = !newest.storeError && stored?.snapshot?.id === newest.snapshot?.id;
      const report = isSame ? stored : newest;
      if (!report) return;
      this.#stored.set(cluster, report);
      const { findings } = await this.sources.mutes.applied(cluster, report);
      const atStart = this.#open.has(cluster) ? [] : await this.#openAtStart(cluster);
      this.#announce(cluster, report, findings, this.#open.get(cluster) ?? atStart);
    } catch (error) {
      log.error({ cluster }, `Its changes could not be announced: ${causeOf(error)}`);
    }
  }

  async #openAtStart(cluster: string): Promise<Fault[]> {
    const { store, monitors, mutes } = this.sources;
    const identity = await monitors.get(cluster)?.identity();
    const last = identity && (await store.clusters.lastReportBefore(identity, this.#startedAt));
    return last ? alarmsIn((await mutes.applied(cluster, last)).findings) : [];
  }

  #announce(cluster: string, report: LiveReport, findings: Finding[], open: Fault[]): void {
    // An error that is now muted, explained by another, or no longer to be judged has not cleared.
    const unjudged = new Set(
      report.checks.flatMap(({ id, outcome }) => (outcome === 'needs-evidence' ? id : [])),
    );
    const present = findings.filter(isError).flatMap(faultsOf);
    const begun = without(alarmsIn(findings), open);
    const ended = without(open, present).filter(({ finding }) => !unjudged.has(finding.check));
    this.#open.set(cluster, [...without(open, ended), ...begun]);
    if (begun.length + ended.length === 0) return;
    const [appeared, cleared] = [regrouped(begun, 'new'), regrouped(ended, 'only')];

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
