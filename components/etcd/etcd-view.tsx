'use client';

import { Cloud, Database } from 'lucide-react';
import { quorumState } from './etcd-words';
import { MemberCard } from './member-card';
import { useReport } from '@/components/report/report-context';
import { Command } from '@/components/ui/command';
import { Placeholder } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';
import { ToneIcon } from '@/components/ui/tone';
import { etcdFlags } from '@/lib/report/etcd-flags';
import type { EtcdView as Etcd, Quorum } from '@/lib/topology/etcd/view';

const LAYOUTS: Partial<Record<Etcd['layout'], string>> = {
  stacked: 'On the control-plane machines',
  external: 'On machines of its own',
};

function QuorumCard({ quorum, etcd }: { quorum: Quorum; etcd: Etcd }) {
  const figures = {
    'Voting members': quorum.voters,
    'Seen healthy': quorum.healthy,
    'Needed for quorum': quorum.needed,
    'More failures survived': quorum.survives ?? 'not known',
  };
  const heading = quorum.held ? 'Quorum is held' : 'Quorum is lost';
  return (
    <Card
      title={
        <span>
          <ToneIcon tone={quorumState(quorum).tone} className="mr-2 inline size-4 align-[-2px]" />
          {quorum.held === null ? 'Quorum is not known' : heading}
        </span>
      }
      aside={[LAYOUTS[etcd.layout], etcd.clusterId && `cluster ${etcd.clusterId}`]
        .filter(Boolean)
        .join(' · ')}
    >
      <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label} className="rounded-lg bg-inset px-3 py-2">
            <dt className="text-xs text-muted">{label}</dt>
            <dd className="text-xl font-semibold">{figure}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function HowToConnect({ seenThrough }: Etcd) {
  const report = useReport();
  const connected = seenThrough === 'etcd';
  return (
    <Card title={connected ? 'Read every member' : 'Read etcd itself'}>
      <p className="text-[13px] text-muted">
        {seenThrough === 'api' && 'This is only what the Kubernetes API reveals. '}
        {seenThrough === null && 'Nothing that was read tells of etcd’s members. '}
        {connected
          ? 'Plumbline contacts only the endpoints that it is given. To ask each member, start it with these flags.'
          : 'For the leader, sizes and alarms, start Plumbline with these flags.'}{' '}
        They go after <code>npm start --</code> or <code>plumbline serve</code>, and the three files must be
        on the machine where it runs.
      </p>
      <Command text={etcdFlags(report).join(' \\\n')} />
    </Card>
  );
}

export function EtcdView() {
  const { etcd, cluster } = useReport();
  if (etcd.layout === 'managed') {
    return (
      <Placeholder icon={<Cloud />} title={`etcd is run by ${cluster.managedBy ?? 'the provider'}`}>
        A managed control plane does not show its etcd.
      </Placeholder>
    );
  }
  if (etcd.layout === 'none') {
    return (
      <Placeholder icon={<Database />} title="This cluster has no etcd">
        It keeps its state in SQLite or an SQL server, so there is nothing to connect.
      </Placeholder>
    );
  }
  return (
    <div className="space-y-4 p-5">
      {etcd.quorum && <QuorumCard quorum={etcd.quorum} etcd={etcd} />}
      <div className="grid grid-cols-[repeat(auto-fill,minmax(min(18rem,100%),1fr))] gap-4 empty:hidden">
        {etcd.members.map((member) => (
          <MemberCard key={`${member.id} ${member.machine} ${member.name}`} member={member} />
        ))}
      </div>
      {(etcd.seenThrough !== 'etcd' || etcd.suggested) && <HowToConnect {...etcd} />}
    </div>
  );
}
