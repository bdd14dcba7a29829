import { faultsIn } from './alarms';
import type { LiveReport } from './api-types';
import type { ClusterMonitor, Monitors } from './cluster-monitor';
import { Damper, type News } from './damper';
import { causeOf } from './errors';
import { log } from './log';
import type { Mutes } from './mutes';
import { oneAtATime } from './one-at-a-time';
import { Paced } from './paced';
import type { Webhook } from './webhook';
import { regrouped } from '@/lib/report/faults';
import type { BriefFinding } from '@/lib/report/verdict';
import type { AlertStore } from '@/lib/store/alert-store';

const MOST_LINES = 10;

interface Context {
  store: AlertStore;
  monitors: Monitors;
  mutes: Mutes;
  holdSeconds: number;
  dashboardUrl: string;
  webhook?: Webhook;
}

const brief = ({ id, check, severity, title, nodes }: BriefFinding) => ({
  id,
  check,
  severity,
  title,
  nodes,
});

/** Chat services read these three as markup, as in "<!channel>". */
const asText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Undefined when there is no news. */
function messageOf(cluster: string, news: News, report: LiveReport, dashboardUrl: string) {
  const appeared = regrouped(news.appeared, 'new').map(brief);
  const cleared = regrouped(news.cleared, 'only').map(brief);
  const dismissed = regrouped(news.dismissed, 'only').map(brief);
  const lines = [
    ...appeared.map(
      ({ severity, title }) => `${severity === 'error' ? 'Error' : 'Warning'} in ${cluster}: ${title}`,
    ),
    ...cleared.map(({ title }) => `Cleared in ${cluster}: ${title}`),
    ...dismissed.map(({ title }) => `Dismissed in ${cluster}: ${title}`),
  ];
  if (lines.length === 0) return undefined;
  const snapshot = report.storeError ? null : (report.snapshot?.id ?? null);
  const url = `${dashboardUrl}/${snapshot ? `snapshots/${snapshot}` : `clusters/${encodeURIComponent(cluster)}`}`;
  for (const line of lines) log.info({ cluster, snapshot }, line);
  const rest = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const text = asText([...lines.slice(0, MOST_LINES), ...rest, url].join('\n'));
  return { text, at: new Date().toISOString(), cluster, snapshot, url, appeared, cleared, dismissed };
}

/** Says when an error appears or ends: in the log, and to the webhook. */
export class Alerts {
  readonly #announcers = new WeakMap<ClusterMonitor, () => Promise<void>>();

  constructor(private readonly context: Context) {}

  /** Never rejects. */
  async consider(cluster: string): Promise<void> {
    const monitor = this.context.monitors.get(cluster);
    if (!monitor) return;
    if (!this.#announcers.has(monitor)) this.#announcers.set(monitor, this.#announcerOf(monitor));
    await this.#announcers.get(monitor)?.();
  }

  #announcerOf(monitor: ClusterMonitor): () => Promise<void> {
    const { store, monitors, mutes, holdSeconds, dashboardUrl, webhook } = this.context;
    const { name } = monitor.target;
    let damper: Damper | undefined;
    let isSaved = false;

    async function announce(): Promise<void> {
      // The link must lead to a snapshot that has the change.
      const report = monitor.recorded;
      if (!report || monitors.get(name) !== monitor) return;
      const address = await monitor.address();
      damper ??= new Damper((await store.announced(name, address)) ?? [], holdSeconds * 1000);
      const news = damper.see(
        faultsIn(await mutes.applied(name, report)),
        report.dismissed ?? [],
        Date.now(),
      );
      later.by(damper.dueAt);
      const message = messageOf(name, news, report, dashboardUrl);
      if (isSaved && !message) return;
      isSaved = false;
      // In this order, a crash between the two repeats a message, and loses none.
      if (message) await webhook?.send(message);
      await store.monitor(name, address, damper.announced);
      isSaved = true;
    }

    const inTurn = oneAtATime(() =>
      announce().catch((error) =>
        log.error({ cluster: name }, `Its alerts could not be kept: ${causeOf(error)}`),
      ),
    );
    const later: Paced = new Paced(inTurn);
    return inTurn;
  }
}
