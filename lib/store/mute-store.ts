import { newId } from './rows';
import type { PrismaClient } from '@/lib/generated/prisma/client';
import type { Mute } from '@/lib/report/mutes';

export type NewMute = Omit<Mute, 'id'>;

/** Mutes made in the dashboard. A cluster is given as its addresses, of which the first is in use. */
export class MuteStore {
  constructor(private readonly prisma: PrismaClient) {}

  /** Replaces a mute of the same check and node. */
  async put(addresses: string[], mute: NewMute): Promise<Mute> {
    const [address = ''] = addresses;
    const { check, node } = mute;
    const id = newId();
    await this.prisma.$transaction([
      this.prisma.mute.deleteMany({ where: { address: { in: addresses }, check, node } }),
      this.prisma.mute.create({ data: { ...mute, id, address, createdAt: new Date() } }),
    ]);
    return { id, ...mute };
  }

  /** Those that have not ended, newest first. */
  async list(addresses: string[]): Promise<Mute[]> {
    const rows = await this.prisma.mute.findMany({
      where: { address: { in: addresses }, OR: [{ until: null }, { until: { gt: new Date() } }] },
      orderBy: { createdAt: 'desc' },
    });
    return rows.map(({ address, createdAt, until, ...mute }) => ({
      ...mute,
      until: until?.toISOString() ?? null,
    }));
  }

  async remove(addresses: string[], id: string): Promise<boolean> {
    return (await this.prisma.mute.deleteMany({ where: { id, address: { in: addresses } } })).count > 0;
  }
}
