import { hashOf, inForce, newId, newSecret } from './rows';
import type { PrismaClient, UploadToken as Row } from '@/lib/generated/prisma/client';

export interface UploadToken {
  id: string;
  cluster: string;
  /** It opens the agent's two routes, instead of those of the one-line upload. */
  agent: boolean;
  createdAt: string;
  expiresAt: string;
}

const toToken = ({ id, cluster, agent, createdAt, expiresAt }: Row): UploadToken => ({
  id,
  cluster,
  agent,
  createdAt: createdAt.toISOString(),
  expiresAt: expiresAt.toISOString(),
});

export class TokenStore {
  constructor(private readonly prisma: PrismaClient) {}

  /** The secret is given this once, as only its hash is kept. */
  async create(owner: { cluster: string; address: string; agent?: boolean }, seconds: number) {
    const token = `plu_${newSecret()}`;
    const createdAt = new Date();
    const expiresAt = new Date(createdAt.getTime() + seconds * 1000);
    await this.prisma.uploadToken.deleteMany({ where: { NOT: inForce() } });
    const data = { ...owner, id: newId(), hash: hashOf(token), createdAt, expiresAt };
    return { ...toToken(await this.prisma.uploadToken.create({ data })), token };
  }

  async find(secret: string): Promise<{ token: UploadToken; address: string } | null> {
    const row = await this.prisma.uploadToken.findFirst({ where: { hash: hashOf(secret), ...inForce() } });
    return row && { token: toToken(row), address: row.address };
  }

  async list(cluster: string): Promise<UploadToken[]> {
    const where = { cluster, ...inForce() };
    return (await this.prisma.uploadToken.findMany({ where, orderBy: { createdAt: 'desc' } })).map(toToken);
  }

  async revoke(cluster: string, id: string): Promise<boolean> {
    return (await this.prisma.uploadToken.deleteMany({ where: { id, cluster } })).count > 0;
  }
}
