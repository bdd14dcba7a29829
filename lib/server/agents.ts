import type { UploadToken } from './api-types';
import type { Monitors } from './cluster-monitor';
import { isRefused, type Refused } from './errors';
import { agentReportIn } from './pieces';
import { whyBeyondToken } from './token-limits';
import { parseUpload, problemsIn, whyUnusable, type Upload } from './upload';
import { peerListFor } from '@/lib/collector/peer-list';
import { planPeers, type PeerPlan } from '@/lib/collector/peer-plan';
import { collectorScript } from '@/lib/collector/script';
import type { Evidence } from '@/lib/evidence/evidence';
import type { AddedStore } from '@/lib/store/added-store';
import { memoise } from '@/lib/util/memoise';

const planOf = memoise((live: Evidence) => planPeers(live, new Date()));

/** Tells hosts whom to probe, and takes in what their agents saw. */
export class Agents {
  constructor(
    private readonly store: AddedStore,
    private readonly monitors: Monitors,
  ) {}

  /** Null for a name that is no Node's. */
  async peers(cluster: string, node: string): Promise<string | null> {
    const plan = await this.#plan(cluster);
    return (plan && peerListFor(plan, node)) ?? null;
  }

  /** The whole collector, with the cluster's peers if its API has been read. */
  async script(cluster: string | undefined): Promise<string | null> {
    if (cluster === undefined) return collectorScript({});
    return this.monitors.has(cluster) ? collectorScript({ peers: await this.#plan(cluster) }) : null;
  }

  async receive(
    upload: Upload,
    token: UploadToken,
    intervalSeconds: number,
  ): Promise<{ problems: string[] } | Refused | null> {
    const monitor = this.monitors.get(token.cluster);
    if (!monitor) return null;
    const evidence = await parseUpload(upload);
    const piece = whyUnusable(evidence) ?? agentReportIn(evidence, intervalSeconds);
    if (isRefused(piece)) return piece;
    const refused = await whyBeyondToken([piece], token, this.store);
    if (refused) return refused;
    await monitor.addLater(piece, token.id);
    return { problems: problemsIn(evidence) };
  }

  /** Made once for each read, and dated anew: the date says that the probes ran after it. */
  async #plan(cluster: string): Promise<PeerPlan | undefined> {
    const live = await this.monitors.get(cluster)?.live();
    const plan = live && planOf(live);
    return plan?.targets.length ? { ...plan, plannedAt: new Date().toISOString() } : undefined;
  }
}
