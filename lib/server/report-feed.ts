import type { LiveReport } from './api-types';
import type { Monitors } from './cluster-monitor';
import type { Mutes } from './mutes';
import { applyMutes } from '@/lib/report/mutes';
import { newId, toBlob } from '@/lib/store/rows';
import { pack } from '@/lib/util/packed';

/** A cluster's report as every viewer gets it, made once for them all. */
export interface EncodedReport {
  version: string;
  /** JSON in gzip, packed unless it was asked for plain. */
  body: Uint8Array<ArrayBuffer>;
  /** When the first of its mutes ends. */
  validUntil: number;
}

interface Published {
  packed: EncodedReport;
  report: LiveReport;
  /** Made when a program first asks for it. */
  plain?: Promise<EncodedReport>;
}

/** Null says that the cluster has no report now, so that asking for one gives the reason. */
export type ReportListener = (cluster: string, report: EncodedReport | null) => void | Promise<void>;

/** Hands each new report to the web thread, so that no viewer waits for the worker. */
export class ReportFeed {
  readonly #latest = new Map<string, Promise<Published>>();
  #listener?: ReportListener;

  constructor(
    private readonly monitors: Monitors,
    private readonly mutes: Mutes,
  ) {}

  async listen(listener: ReportListener): Promise<void> {
    this.#listener = listener;
    await this.publishAll();
  }

  /** Null when there is no such cluster. The first call begins to read it. */
  async packed(cluster: string): Promise<EncodedReport | null> {
    return (await this.#current(cluster))?.packed ?? null;
  }

  async plain(cluster: string): Promise<EncodedReport | null> {
    const held = await this.#current(cluster);
    return held && (held.plain ??= toBlob(held.report).then((body) => ({ ...held.packed, body })));
  }

  async #current(cluster: string): Promise<Published | null> {
    const monitor = this.monitors.get(cluster);
    if (!monitor) return null;
    await monitor.report();
    const held = await this.#latest.get(cluster)?.catch(() => null);
    if (held && Date.now() < held.packed.validUntil) return held;
    await this.publish(cluster);
    return this.#latest.get(cluster) ?? null;
  }

  /** Resolves once the web thread has the report, so that whoever caused it finds it there. Never rejects. */
  async publish(cluster: string): Promise<void> {
    const encoding = this.#encode(cluster);
    this.#latest.set(cluster, encoding);
    await Promise.allSettled([encoding]);
    // An older report may take longer to compress than a newer one.
    const newest = await this.#latest.get(cluster)?.catch(() => null);
    await this.#listener?.(cluster, newest?.packed ?? null);
  }

  async withdraw(cluster: string): Promise<void> {
    this.#latest.delete(cluster);
    await this.#listener?.(cluster, null);
  }

  /** Two names of one cluster share its mutes. */
  async publishAll(): Promise<void> {
    await Promise.all([...this.#latest.keys()].map((cluster) => this.publish(cluster)));
  }

  async #encode(cluster: string): Promise<Published> {
    const unmuted = await this.monitors.get(cluster)?.report();
    if (!unmuted) throw new Error(`There is no cluster named "${cluster}".`);
    const [mutes, now] = [(await this.mutes.list(cluster)) ?? [], new Date()];
    const ends = mutes.map(({ until }) => Date.parse(until ?? '')).filter((end) => end > now.getTime());
    const report = applyMutes(unmuted, mutes, now);
    return {
      report,
      packed: { version: newId(), body: await toBlob(pack(report)), validUntil: Math.min(...ends) },
    };
  }
}
