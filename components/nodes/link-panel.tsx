import { ENDS_TABLE, Entries, Probes, type Ends } from './link-evidence';
import { LinkState } from './link-state';
import { NodeLink } from './node-link';
import { STATUSES } from './node-state';
import { FindingList } from '@/components/findings/finding-list';
import { chainOf } from '@/components/findings/finding-tree';
import { useReport } from '@/components/report/report-context';
import { TraceLink } from '@/components/trace/trace-link';
import { Notice } from '@/components/ui/notice';
import { Facts, Section } from '@/components/ui/section';
import { linkBetween } from '@/lib/report/links';
import type { ReportNode } from '@/lib/report/report';
import { list } from '@/lib/util/words';

const SETTINGS: Record<string, (node: ReportNode) => string | number | null | undefined> = {
  Status: ({ status }) => STATUSES[status].word,
  Address: ({ addresses }) => list(addresses),
  Endpoint: ({ overlay }) => overlay?.endpoint,
  'Pod CIDRs': ({ podCidrs }) => list(podCidrs),
  Backend: ({ overlay }) => overlay?.backend,
  VNI: ({ overlay }) => overlay?.vni,
  Port: ({ overlay }) => overlay?.port,
  'VTEP MAC': ({ overlay }) => overlay?.vtepMac,
};

function BothEnds({ ends }: { ends: Ends }) {
  const rows = Object.entries(SETTINGS).filter(([, read]) => ends.some(read));
  return (
    <table className={ENDS_TABLE}>
      <thead>
        <tr>
          <td className="w-20" />
          {ends.map(({ name }) => (
            <th key={name} className="py-1 pr-2">
              <NodeLink name={name} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([label, read]) => (
          <tr key={label} className="border-t">
            <th className="font-normal text-muted">{label}</th>
            {ends.map((end) => (
              <td key={end.name} className="font-mono wrap-anywhere">
                {read(end) || <span className="font-sans text-muted">not known</span>}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function LinkPanel({ ends }: { ends: Ends }) {
  const report = useReport();
  const [a, b] = ends;
  const link = linkBetween(report, a, b);
  const finding = report.findings.find(({ id }) => id === link?.finding);
  const { summary, dataPath } = report.network;
  return (
    <>
      <header className="space-y-1.5">
        <h2 className="text-base font-semibold wrap-anywhere">
          Link between {a.name} and {b.name}
        </h2>
        <p className="flex items-start gap-3 text-[13px] text-muted">
          {link && <LinkState state={link.state} />}
          <span className="wrap-anywhere">{link?.reason ?? 'The pod network does not join these two.'}</span>
        </p>
        <TraceLink from={link?.lost?.from ?? a.name} to={link?.lost?.to ?? b.name} />
      </header>
      {link?.lost && (
        <Notice tone="error">
          Packets from {link.lost.from} to {link.lost.to} are lost. Pods need replies, so their traffic fails
          both ways.
        </Notice>
      )}
      {link?.state === 'agrees' && (
        <p className="text-xs text-muted">No packet has proved this link, so it could still fail for pods.</p>
      )}
      <Probes ends={ends} />
      {report.links && <Entries links={report.links} ends={ends} />}
      {finding && <FindingList findings={chainOf(report.findings, finding).toReversed()} />}
      <Section title="Both ends">
        <BothEnds ends={ends} />
      </Section>
      <Facts
        rows={[
          ['Network', summary],
          ['Overhead', dataPath?.overhead ? `${dataPath.overhead} bytes a packet` : null],
          ['Pod MTU', dataPath?.mtu],
        ]}
      />
    </>
  );
}
