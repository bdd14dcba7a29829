import type { AddedSummary } from './api-types';
import { dated } from './join-added';
import { lifetimeSeconds } from '@/lib/agent/settings';
import type { Evidence } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { AddedStore, Piece } from '@/lib/store/added-store';
import { extend } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

type Aged = Pick<AddedSummary, 'kind' | 'addedAt' | 'intervalSeconds'>;

/** Undefined unless all of them are listed. */
const nodesIn = memoise((live: Evidence): Set<string | null> | undefined => {
  const facts = new FactIndex(live);
  return facts.wholeListing('node') && new Set(facts.all('node').map(({ name }) => name));
});

/** Reads what was added to one cluster, and unpacks each piece only once. */
export class AddedEvidence {
  #unpacked = new Map<string, Evidence>();

  constructor(
    private readonly store: AddedStore,
    private readonly staleAfterSeconds: number,
  ) {}

  /** Gives their ids. */
  async put(addresses: string[], pieces: Piece[], tokenId?: string): Promise<string[]> {
    return this.store.put(addresses, pieces, tokenId);
  }

  /** An agent's report is left out unless its Node is in `live`, and is deleted once it is stale too. */
  async list(addresses: string[], live?: Evidence | null): Promise<AddedSummary[]> {
    const nodes = live && nodesIn(live);
    const listed: AddedSummary[] = [];
    for (const { key, ...piece } of await this.store.list(addresses)) {
      const stale = this.#staleAt(piece) <= Date.now();
      const isOrphan = piece.kind === 'agent-report' && nodes?.has(piece.host) === false;
      if (!isOrphan) listed.push(extend(piece, { stale }));
      else if (stale) await this.store.remove(addresses, piece.id);
    }
    return listed;
  }

  /** When the next of them stops counting. */
  nextStaleAt(pieces: AddedSummary[]): number {
    return pieces.reduce(
      (next, piece) => (piece.stale ? next : Math.min(next, this.#staleAt(piece))),
      Infinity,
    );
  }

  /** The evidence of these pieces, by their ids. */
  async unpack(addresses: string[], pieces: AddedSummary[]): Promise<Map<string, Evidence>> {
    const unpacked = new Map<string, Evidence>();
    for (const piece of pieces) {
      const evidence = this.#unpacked.get(piece.id) ?? (await this.read(addresses, piece));
      if (evidence) unpacked.set(piece.id, evidence);
    }
    return (this.#unpacked = unpacked);
  }

  /** Age counts from the adding: a host's clock may be the very thing that is wrong. */
  #staleAt({ kind, addedAt, intervalSeconds }: Aged): number {
    if (kind === 'inventory') return Infinity;
    const seconds = intervalSeconds ? lifetimeSeconds(intervalSeconds) : this.staleAfterSeconds;
    return Date.parse(addedAt) + seconds * 1000;
  }

  async read(addresses: string[], piece: AddedSummary): Promise<Evidence | null> {
    const stored = await this.store.evidence(addresses, piece);
    return stored && dated(stored, piece.addedAt);
  }
}
