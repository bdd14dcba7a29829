import type { EtcdAlarmFact, EtcdEndpointFact, EtcdMemberFact } from '@/lib/evidence/facts';

export type Status = Omit<EtcdEndpointFact, 'endpoint' | 'addresses' | 'failure'> & {
  learner?: boolean;
  /** Absent before etcd 3.4, whose status does not carry them. */
  alarms?: EtcdAlarmFact[];
};

export interface Entry {
  key: string;
  value: string;
}

/** One of etcd's two key stores. Reads are local to the member, so they work without quorum. */
export interface KeyStore {
  get(key: string): Promise<string | undefined>;
  /** The keys below `folder`, which has no trailing slash. */
  list(folder: string): Promise<Entry[]>;
}

/** One endpoint, through one of etcd's two APIs. Every call only reads. */
export interface EtcdClient extends KeyStore {
  store: 'etcd-v2' | 'etcd-v3';
  status(): Promise<Status>;
  /** Ends once the member has applied all that its cluster has agreed on. It needs quorum. */
  catchUp(): Promise<void>;
  members(): Promise<EtcdMemberFact[]>;
  alarms(): Promise<EtcdAlarmFact[]>;
}
