import { EventEmitter, on } from 'node:events';
import { proxy, type Remote } from 'comlink';
import type { Engine } from './engine';
import type { EncodedReport } from './report-feed';

/** A page that misses two of these asks whether the server is still there. */
const HEARTBEAT_MS = 3000;

const topicOf = (cluster: string) => `report of ${cluster}`;

/** The web thread's copy of each cluster's newest report. */
export class LatestReports {
  readonly #reports = new Map<string, EncodedReport | null>();
  readonly #news = new EventEmitter().setMaxListeners(0);

  private constructor(private readonly engine: Remote<Engine>) {}

  static async following(engine: Remote<Engine>): Promise<LatestReports> {
    const reports = new LatestReports(engine);
    await engine.feed.listen(
      proxy((cluster: string, report: EncodedReport | null) => {
        reports.#reports.set(cluster, report);
        reports.#announce(cluster);
      }),
    );
    setInterval(
      () => reports.#reports.forEach((_, cluster) => reports.#announce(cluster)),
      HEARTBEAT_MS,
    ).unref();
    return reports;
  }

  /** Null when there is no such cluster. */
  async of(cluster: string): Promise<EncodedReport | null> {
    const held = this.#reports.get(cluster);
    return held && Date.now() < held.validUntil ? held : this.engine.feed.packed(cluster);
  }

  /** The version of the newest report: now, at each change, and again from time to time. */
  async *versionsOf(cluster: string, signal: AbortSignal): AsyncGenerator<string> {
    const news = on(this.#news, topicOf(cluster), { signal, close: ['close'] });
    do yield this.#reports.get(cluster)?.version ?? 'none';
    while (!(await news.next().catch(() => ({ done: true }))).done);
  }

  /** Ends every stream, each of which would hold up the server's stop. */
  close(): void {
    this.#news.emit('close');
  }

  #announce(cluster: string): void {
    this.#news.emit(topicOf(cluster));
  }
}
