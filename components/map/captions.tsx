import clsx from 'clsx';
import { Cloud } from 'lucide-react';
import type { DrawnLink } from './drawn-links';
import type { Box, Frame, Rect } from './grid';
import type { Group } from './groups';
import { placed } from './placed';
import { quorumState } from '@/components/etcd/etcd-words';
import { BadgePill } from '@/components/nodes/node-state';
import { etcdStaleSince } from '@/components/report/freshness';
import { useReport } from '@/components/report/report-context';
import { StateLabel } from '@/components/ui/tone';
import type { Report } from '@/lib/report/report';
import { commonest } from '@/lib/util/collections';
import { count, formatNumber } from '@/lib/util/words';

const TITLES: Record<Group['kind'], string> = {
  'load-balancer': 'Load balancers',
  'control-plane': 'Control plane',
  etcd: 'etcd',
  worker: 'Workers',
};

export function ApiCaption({ rect, scale }: { rect: Rect; scale: number }) {
  const { cluster, sources } = useReport();
  const failed = sources.some(({ kind, state }) => kind === 'kubernetes' && state === 'failed');
  return (
    <div style={placed(rect, scale)} className="flex justify-center">
      <p
        title={cluster.apiEndpoint ?? undefined}
        className={clsx(
          'flex max-w-[150%] shrink-0 items-center gap-2 rounded-full border bg-surface px-4 text-xs whitespace-nowrap',
          failed ? 'border-dashed border-error' : 'border-edge',
        )}
      >
        {cluster.managedBy && <Cloud className="size-3.5 shrink-0 text-muted" />}
        <span className="font-semibold">
          {cluster.managedBy ? `Control plane run by ${cluster.managedBy}` : 'API'}
        </span>
        <span className="truncate font-mono">{cluster.apiEndpoint?.replace(/^https:\/\//, '')}</span>
        {failed && <StateLabel tone="error">not read</StateLabel>}
      </p>
    </div>
  );
}

function GroupBadges({ nodes }: Group) {
  return (['error', 'warning'] as const).map((severity) => {
    const badged = nodes.filter(({ badge }) => badge?.severity === severity).length;
    const label = `${count(badged, 'machine')} with ${severity}s`;
    return badged > 0 && <BadgePill key={severity} badge={{ severity, count: badged }} label={label} />;
  });
}

function QuorumCaption({ report, group }: { report: Report; group: Group }) {
  const { members, quorum } = report.etcd;
  if (!quorum || !group.nodes.some(({ name }) => name === members[0]?.machine)) return null;
  const { tone, text } = quorumState(quorum);
  return (
    <span
      data-stale={Boolean(etcdStaleSince(report))}
      className="flex truncate rounded bg-frame px-1"
      title={text}
    >
      <StateLabel tone={tone}>
        {group.nodes.length > 1 ? `etcd: ${text}` : `${quorum.voters} etcd`}
      </StateLabel>
    </span>
  );
}

export function FrameCaption({ frame, scale, dense }: { frame: Frame; scale: number; dense: boolean }) {
  const report = useReport();
  const { group } = frame;
  const counted = dense && group.kind === 'worker';
  return (
    <div
      style={placed({ ...frame, height: 32 * scale }, scale)}
      className="flex items-center justify-between gap-2 px-3 text-xs whitespace-nowrap"
    >
      <p className="truncate rounded bg-frame px-1" title={group.place ?? undefined}>
        {!(counted && group.place) && (
          <span className={clsx('caption mr-2', group.kind === 'etcd' && 'normal-case')}>
            {TITLES[group.kind]}
          </span>
        )}
        {group.place && <span className="mr-2 font-medium">{group.place}</span>}
        {counted && <span className="text-muted">{formatNumber(group.nodes.length)} machines</span>}
      </p>
      <QuorumCaption report={report} group={group} />
      {counted && (
        <span className="flex gap-1">
          <GroupBadges {...group} />
        </span>
      )}
    </div>
  );
}

/** Says above a card why its links are broken. */
export function BreakCaption({ box, links }: { box: Box; links: DrawnLink[] }) {
  const { findings } = useReport();
  const { name } = box.node;
  const own = findings.find((finding) =>
    finding.links.some(({ state, nodes }) => state === 'broken' && nodes.includes(name)),
  );
  const broken = links.filter(
    (link) => own && link.finding === own.id && [link.from, link.to].includes(name),
  );
  const effect = commonest(
    own?.links.filter(({ nodes }) => nodes.includes(name)).map(({ reason }) => reason) ?? [],
  );
  if (broken.length === 0 || !effect) return null;
  const text = `${count(broken.length, 'link')}: ${effect}`;
  const rect = {
    x: box.x - box.gap.x / 2,
    y: box.y + box.height + 12,
    width: box.width + box.gap.x,
    height: 20,
  };
  return (
    <div style={placed(rect, 1)} className="flex justify-center px-0.5">
      <p
        title={text}
        className="truncate rounded-full bg-error-soft px-2.5 text-[11px] leading-5 font-semibold text-error"
      >
        {text}
      </p>
    </div>
  );
}
