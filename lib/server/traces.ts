import type { Monitors } from './cluster-monitor';
import type { Refused } from './errors';
import { judgeExample } from './examples';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Report } from '@/lib/report/report';
import type { Store } from '@/lib/store/store';
import { buildTopology, type Topology } from '@/lib/topology/topology';
import { suggestEnds } from '@/lib/trace/suggest';
import type { Suggestion, Trace } from '@/lib/trace/trace';
import { tracePath } from '@/lib/trace/trace-path';
import { memoise } from '@/lib/util/memoise';

export interface TraceSubject {
  kind: 'cluster' | 'snapshot' | 'example';
  name: string;
}

interface Judged {
  evidence: Evidence;
  report: Report;
}

/** A monitor hands out the same evidence until it judges again, so requests share one topology. */
const topologyOf = memoise((evidence: Evidence): Topology => buildTopology(evidence));

/** Traces paths through live clusters, snapshots and examples. */
export class Traces {
  /** The snapshot or example that was last asked about: each key pressed in a picker asks again. */
  #kept?: TraceSubject & { judged: Judged };

  constructor(
    private readonly store: Store,
    private readonly monitors: Monitors,
    private readonly examples: string,
  ) {}

  async trace(subject: TraceSubject, from: string, to: string): Promise<Trace | Refused | null> {
    const judged = await this.#judged(subject);
    if (!judged) return null;
    const trace = tracePath(topologyOf(judged.evidence), judged.report.findings, from, to);
    return 'problem' in trace ? { refused: 'untraceable', message: trace.problem } : trace;
  }

  async ends(subject: TraceSubject, text: string): Promise<{ ends: Suggestion[] } | null> {
    const judged = await this.#judged(subject);
    return judged && { ends: suggestEnds(topologyOf(judged.evidence), text) };
  }

  async #judged({ kind, name }: TraceSubject): Promise<Judged | null> {
    if (kind === 'cluster') return this.monitors.get(name)?.judged() ?? null;
    if (kind === 'snapshot' && !(await this.store.snapshots.about(name))) return null;
    if (this.#kept?.kind === kind && this.#kept.name === name) return this.#kept.judged;
    const judged = kind === 'snapshot' ? await this.#snapshot(name) : judgeExample(this.examples, name);
    if (judged) this.#kept = { kind, name, judged };
    return judged;
  }

  async #snapshot(id: string): Promise<Judged | null> {
    const { snapshots } = this.store;
    const [evidence, report] = await Promise.all([snapshots.evidence(id), snapshots.report(id)]);
    return evidence && report && { evidence, report };
  }
}
