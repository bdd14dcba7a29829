import { memberRole, memberState } from './etcd-words';
import { NodeLink } from '@/components/nodes/node-link';
import { OriginLine } from '@/components/report/origin';
import { Facts } from '@/components/ui/section';
import { StateLabel } from '@/components/ui/tone';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { formatBytes } from '@/lib/util/words';

function sizeOf({ dbSize, dbSizeInUse, quota }: EtcdMemberView): string | null {
  if (dbSize === undefined) return null;
  const limit = quota ? ` of ${formatBytes(quota)}` : '';
  const inUse = dbSizeInUse === undefined ? '' : `, ${formatBytes(dbSizeInUse)} in use`;
  return `${formatBytes(dbSize)}${limit}${inUse}`;
}

const mono = (values: string[]) =>
  values.length > 0 && <span className="font-mono text-xs whitespace-pre-line">{values.join('\n')}</span>;

export function MemberCard({ member }: { member: EtcdMemberView }) {
  const { tone, word } = memberState(member);
  const name = member.name || member.machine;
  return (
    <article aria-label={`Member ${name}`} className="flex flex-col gap-2.5 rounded-xl border bg-surface p-4">
      <header className="flex items-start justify-between gap-3">
        <h3 className="font-semibold wrap-anywhere">{name}</h3>
        <StateLabel tone={tone}>{word}</StateLabel>
      </header>
      <p className="text-[13px] wrap-anywhere text-muted">{member.reason}</p>
      <Facts
        rows={[
          ['Machine', <NodeLink key="machine" name={member.machine} />],
          ['Role', tone !== 'ok' && (member.leader || member.learner) && memberRole(member)],
          ['Id', member.id && mono([member.id])],
          ['Version', member.version],
          ['Size', sizeOf(member)],
          ['Alarms', member.alarms.join(', ') || (member.dbSize !== undefined && 'none')],
          ['Clients', mono(member.clientUrls)],
          ['Peers', mono(member.peerUrls)],
        ]}
      />
      <div className="mt-auto">
        <OriginLine origin={member.origin} />
      </div>
    </article>
  );
}
