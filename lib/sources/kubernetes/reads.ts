import { z } from 'zod';
import type { ApiClient } from './client';
import type { Origin } from '@/lib/evidence/evidence';
import type { ObjectType } from '@/lib/parse/kubernetes/kinds';
import { ObjectReducer, type Parsed } from '@/lib/parse/kubernetes/objects';
import { isRecord, listOf, maybe } from '@/lib/parse/kubernetes/values';
import { failureOf } from '@/lib/sources/failure';

export const SOURCE_ID = 'kubernetes';

const PAGE_SIZE = 500;
const MAX_LIST_RESTARTS = 2;

export const NOTHING: Parsed = { observations: [], problems: [] };

const page = z.object({
  kind: z.string().endsWith('List'),
  metadata: maybe(z.object({ continue: maybe(z.string()) })),
  items: listOf(z.unknown()),
});

const resourceList = z.object({ resources: listOf(z.object({ name: z.string() })) });

export interface Resource extends ObjectType {
  plural: string;
}

const rootOf = (apiVersion: string) => (apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);

/** The requests of one read. None throws: what fails gives a problem, and no observation. */
export class Reads {
  readonly #served = new Map<string, Promise<string[]>>();

  constructor(
    readonly client: ApiClient,
    private readonly time: string,
  ) {}

  origin(locator: string): Origin {
    return { source: SOURCE_ID, locator, time: this.time };
  }

  list(resource: Resource, fieldSelector?: string): Promise<Parsed> {
    return this.#attempt(resource.plural, () => this.#list(resource, fieldSelector));
  }

  /** From the first of these API versions that has the resource. A cluster that has it in none is fine. */
  listWhereServed(apiVersions: string[], kind: string, plural: string): Promise<Parsed> {
    return this.#attempt(plural, async () => {
      for (const apiVersion of apiVersions) {
        const served = await this.#resourcesOf(apiVersion);
        if (served.includes(plural)) return this.#list({ apiVersion, kind, plural });
      }
      return NOTHING;
    });
  }

  /** One object, if it exists. */
  object(path: string, subject: string): Promise<Parsed> {
    return this.#attempt(subject, async () => {
      const response = await this.client.get(path);
      if (response.status === 404) return NOTHING;
      const reducer = new ObjectReducer();
      reducer.add(this.client.json(response, subject, z.custom(isRecord)));
      return reducer.result({ origin: this.origin(path), whole: false });
    });
  }

  async #attempt(subject: string, read: () => Promise<Parsed>): Promise<Parsed> {
    try {
      return await read();
    } catch (error) {
      return { observations: [], problems: [{ ...failureOf(error, this.client.server), subject }] };
    }
  }

  /** Authorisation comes before routing, so listing a resource that does not exist can give 403, not 404. */
  #resourcesOf(apiVersion: string): Promise<string[]> {
    const discover = async () => {
      const response = await this.client.get(rootOf(apiVersion));
      if (response.status === 404) return [];
      return this.client
        .json(response, `the API ${apiVersion}`, resourceList)
        .resources.map(({ name }) => name);
    };
    const served = this.#served.get(apiVersion) ?? discover();
    this.#served.set(apiVersion, served);
    return served;
  }

  async #list(resource: Resource, fieldSelector?: string, restarts = 0): Promise<Parsed> {
    const path = `${rootOf(resource.apiVersion)}/${resource.plural}`;
    const reducer = new ObjectReducer(resource);
    const query = new URLSearchParams({ limit: String(PAGE_SIZE), ...(fieldSelector && { fieldSelector }) });
    for (;;) {
      const response = await this.client.get(`${path}?${query}`);
      // The snapshot that the earlier pages came from is gone, and later ones would not fit them.
      if (response.status === 410 && restarts < MAX_LIST_RESTARTS)
        return this.#list(resource, fieldSelector, restarts + 1);
      const { items, metadata } = this.client.json(response, resource.plural, page);
      for (const item of items) reducer.add(item);
      if (!metadata?.continue) return reducer.result({ origin: this.origin(path), whole: !fieldSelector });
      query.set('continue', metadata.continue);
    }
  }
}
