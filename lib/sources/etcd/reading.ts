import type { Observation, Origin, SourceProblem } from '@/lib/evidence/evidence';
import { failureOf } from '@/lib/sources/failure';

export const SOURCE_ID = 'etcd';

/** What one read of etcd has gathered so far. */
export class Reading {
  readonly time = new Date().toISOString();
  readonly observations: Observation[] = [];
  readonly problems: SourceProblem[] = [];

  origin(locator: string): Origin {
    return { source: SOURCE_ID, locator, time: this.time };
  }

  /** Runs one step. If it fails, that is recorded and the other steps go on. */
  async attempt<T>(subject: string, server: string, step: () => Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      this.problems.push({ ...failureOf(error, server), subject });
      return undefined;
    }
  }
}
