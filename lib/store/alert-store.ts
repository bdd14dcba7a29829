import type { PrismaClient } from '@/lib/generated/prisma/client';
import { faultsOf, type Fault } from '@/lib/report/faults';
import type { BriefFinding } from '@/lib/report/verdict';
import { unique } from '@/lib/util/collections';

export interface WaitingMessage {
  id: string;
  body: string;
}

/** Each finding stands once, however many nodes it has. */
interface Announced {
  findings: BriefFinding[];
  keys: string[];
}

/** Which clusters are monitored, what has been said of them, and the messages that are yet to be delivered. */
export class AlertStore {
  constructor(private readonly prisma: PrismaClient) {}

  async monitor(name: string, address: string, faults: Fault[]): Promise<void> {
    const findings = unique(faults.map(({ finding }) => finding));
    const announced = JSON.stringify({ findings, keys: faults.map(({ key }) => key) } satisfies Announced);
    const row = { name, address, announced };
    await this.prisma.monitoredCluster.upsert({ where: { name }, create: row, update: row });
  }

  /** Null unless the cluster that has this name now is monitored. */
  async announced(name: string, address: string): Promise<Fault[] | null> {
    const row = await this.prisma.monitoredCluster.findFirst({ where: { name, address } });
    if (!row) return null;
    const { findings, keys } = JSON.parse(row.announced) as Announced;
    const open = new Set(keys);
    return findings.flatMap(faultsOf).filter(({ key }) => open.delete(key));
  }

  async unmonitor(name: string): Promise<void> {
    await this.prisma.monitoredCluster.deleteMany({ where: { name } });
  }

  async enqueue(data: WaitingMessage): Promise<void> {
    await this.prisma.webhookMessage.create({ data });
  }

  /** Oldest first. */
  waiting(): Promise<WaitingMessage[]> {
    return this.prisma.webhookMessage.findMany({ orderBy: { sequence: 'asc' }, omit: { sequence: true } });
  }

  async delivered(id: string): Promise<void> {
    await this.prisma.webhookMessage.deleteMany({ where: { id } });
  }
}
