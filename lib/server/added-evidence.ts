import type { AddedSummary } from './api-types';
import { dated } from './join-added';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import type { AddedStore } from '@/lib/store/added-store';

/** Reads what was added to one cluster, and unpacks each piece only once. */
export class AddedEvidence {
  #unpacked = new Map<string, Evidence>();

  constructor(
    private readonly store: AddedStore,
    private readonly staleAfterSeconds: number,
  ) {}

  /** Age counts from the adding: a host's clock may be the very thing that is wrong. */
  async list(addresses: string[]): Promise<AddedSummary[]> {
    const oldest = Date.now() - this.staleAfterSeconds * 1000;
    return (await this.store.list(addresses)).map(({ key, ...piece }) => ({
      ...piece,
      stale: piece.kind !== 'inventory' && Date.parse(piece.addedAt) < oldest,
    }));
  }

  /** The evidence of those pieces that still count. */
  async evidenceOf(pieces: AddedSummary[]): Promise<Evidence> {
    const unpacked = new Map<string, Evidence>();
    for (const piece of pieces.filter(({ stale }) => !stale)) {
      const evidence = this.#unpacked.get(piece.id) ?? (await this.#unpack(piece));
      if (evidence) unpacked.set(piece.id, evidence);
    }
    this.#unpacked = unpacked;
    return combine([...unpacked.values()]);
  }

  async #unpack({ id, addedAt }: AddedSummary): Promise<Evidence | null> {
    const stored = await this.store.evidence(id);
    return stored && dated(stored, addedAt);
  }
}
