import type { Revocations } from './revocations';
import { hashOf } from './rows';
import { ShareStore } from './share-store';
import type { PrismaClient } from '@/lib/generated/prisma/client';

/** Share links that can be revoked even when their rows cannot be deleted. */
export class RevocableShares extends ShareStore {
  constructor(
    private readonly rows: PrismaClient,
    private readonly revoked: Revocations,
  ) {
    super(rows);
  }

  override async open(secret: string) {
    const shared = await super.open(secret);
    const where = { hash: hashOf(secret) };
    const row = shared && (await this.rows.share.findUnique({ where, select: { id: true } }));
    return row && !this.revoked.has(row.id) ? shared : null;
  }

  override async list() {
    return (await super.list()).filter(({ id }) => !this.revoked.has(id));
  }

  override async revoke(id: string): Promise<boolean> {
    const row = await this.rows.share.findUnique({ where: { id }, select: { expiresAt: true } });
    if (!row || this.revoked.has(id)) return false;
    await this.revoked.end(id, row.expiresAt, () => super.revoke(id));
    return true;
  }
}
