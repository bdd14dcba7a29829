import path from 'node:path';
import type { ClusterSummary, ExampleSummary, LiveReport } from './api-types';
import { ClusterMonitor } from './cluster-monitor';
import { causeOf } from './errors';
import { exampleReport, listExamples } from './examples';
import { PACKAGE_ROOT } from './paths';
import { parseUpload, whyUnusable, type UploadedFile } from './upload';
import type { Settings } from '@/lib/config/settings';
import { analyse } from '@/lib/report/analyse';
import type { Report } from '@/lib/report/report';
import { digestOf } from '@/lib/store/digest';
import { Store } from '@/lib/store/store';

const EXAMPLES = path.join(PACKAGE_ROOT, 'examples');

function openStore(dataDir: string): Store {
  const file = path.join(dataDir, 'plumbline.db');
  try {
    return new Store(file, path.join(PACKAGE_ROOT, 'prisma', 'migrations'));
  } catch (error) {
    throw new Error(`The database ${file} cannot be used: ${causeOf(error)}.`);
  }
}

/**
 * Everything that pages and routes can ask for. It lives in the worker thread, so arguments and
 * results are plain data, and null means that there is no such thing.
 */
export class Engine {
  readonly #store: Store;
  readonly #monitors = new Map<string, ClusterMonitor>();
  readonly #current: string | null;

  constructor({ clusters, current, refreshSeconds }: Settings, dataDir: string) {
    this.#store = openStore(dataDir);
    this.#current = current;
    for (const target of clusters) {
      const monitor = new ClusterMonitor(target, this.#store, refreshSeconds);
      this.#monitors.set(target.name, monitor);
      if (target.eager) void Promise.allSettled([monitor.report()]);
    }
  }

  clusters(): ClusterSummary[] {
    return [...this.#monitors].map(([name, { verdict }]) => ({
      name,
      current: name === this.#current,
      verdict,
    }));
  }

  async report(cluster: string): Promise<LiveReport | null> {
    return this.#monitors.get(cluster)?.report() ?? null;
  }

  async refresh(cluster: string): Promise<LiveReport | null> {
    return this.#monitors.get(cluster)?.refresh() ?? null;
  }

  snapshot(id: string): Promise<Report | null> {
    return this.#store.report(id);
  }

  async addSnapshot(files: UploadedFile[]): Promise<{ id: string } | { unusable: string }> {
    const evidence = parseUpload(files);
    const unusable = whyUnusable(evidence);
    if (unusable) return { unusable };
    const report = analyse(evidence, { now: new Date() });
    const { id } = await this.#store.addUpload({ evidence, report, digest: digestOf(evidence, report) });
    return { id };
  }

  examples(): ExampleSummary[] {
    return listExamples(EXAMPLES);
  }

  exampleReport(name: string): Report | null {
    return exampleReport(EXAMPLES, name);
  }

  close(): Promise<void> {
    return this.#store.close();
  }
}
